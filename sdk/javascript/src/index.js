"use strict";
const { DriverError } = require("./blame.js");
const { Driver } = require("./driver.js");
const { Network } = require("./network.js");
const { Timers } = require("./timers.js");
const { TraceLog } = require("./trace.js");

/** @typedef {import("./encoding.js").Move} Move */

module.exports = { Driver, DriverError, Network, Timers, TraceLog };
