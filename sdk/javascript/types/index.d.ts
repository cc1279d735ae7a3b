export type Move = import("./encoding.js").Move;
import { Driver } from "./driver.js";
import { DriverError } from "./blame.js";
import { Network } from "./network.js";
import { Timers } from "./timers.js";
import { TraceLog } from "./trace.js";
export { Driver, DriverError, Network, Timers, TraceLog };
