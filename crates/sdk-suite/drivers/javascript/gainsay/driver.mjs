import { devNull } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Driver, Network, Timers, TraceLog } from "../../../../../sdk/javascript/src/index.js";
import { Counter } from "../counter.mjs";

/** @typedef {import("../../../../../sdk/javascript/src/index.js").Move} Move */

class Counting extends Driver {
  static knobs = { amount: [1, 2] };
  counter = new Counter(this.constants.Limit);

  setup() {
    for (const client of this.constants.Clients) this.spawn(client, () => this.add(client));
  }

  /** @param {string} client */
  async add(client) {
    console.log("{ noise");
    if (client === "stuck") await new Promise(() => {});
    if (client === "sleepy") await sleep(3_600_000);
    if (client === "clumsy") throw new Error("a slip");
    const seen = this.counter.load();
    this.emit("Read", client);
    await this.pause();
    this.counter.store(seen + this.knob.amount);
    this.emit("Write", client);
  }

  state() {
    return { count: this.counter.load() };
  }
}

class Mail extends Driver {
  static weights = { Drop: 0.5 };
  static faults = ["Crash"];
  from = this.constants.Nodes[0];
  to = this.constants.Nodes[1];
  network = new Network(this.constants.Nodes, {
    fifo: this.constants.Fifo,
    faults: ["Drop", "Duplicate", "Cut", "Partition"],
  });
  timers = new Timers({ drift: this.constants.Drift });
  trace = new TraceLog(process.env.TRACE ?? devNull);

  setup() {
    this.network.send(this.from, this.to, 1);
    this.network.send(this.from, this.to, 2);
    this.timers.set("slow", 2000);
    this.timers.set("fast", 1000);
    this.trace.start(this.state());
  }

  state() {
    return {
      flight: this.network.inFlight(this.from, this.to),
      now: this.timers.now / 1000,
      echo: this.constants.Echo,
    };
  }

  /** @returns {Move[]} */
  moves() {
    return [...this.network.moves(), ...this.timers.moves(), ["Send"], ["Crash"]];
  }

  /** @param {Move} move */
  step(move) {
    const [kind, ...args] = move;
    if (kind === "Timeout") this.timers.fire(args[0]);
    else if (kind === "Send") this.network.send(this.from, this.to, 3);
    else if (kind === "Crash") {
      this.network.clear(this.to);
      this.timers.cancel("slow");
    } else {
      const message = this.network.step(move);
      if (message !== undefined) this.emit(kind, message);
    }
    this.trace.log(kind, args, this.state());
  }
}

export default process.env.CASE === "mail" ? Mail : Counting;
