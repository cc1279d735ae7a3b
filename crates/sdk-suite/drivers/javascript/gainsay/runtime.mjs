// What only the JavaScript SDK has. cases/javascript.json says what each scenario must show.
import { readFile, writeFile } from "node:fs/promises";
import { Driver } from "../../../../../sdk/javascript/src/index.js";
import { Counter } from "../counter.mjs";

export default class Runtime extends Driver {
  began = Date.now();
  random = Math.random();

  setup() {
    const scenario = /** @type {"timers" | "files" | "hooks" | "floating"} */ (this.constants.Scenario);
    this.onReturn(Counter.prototype, "load", (call) => this.emit("Loaded", call.task, call.result));
    this.spawn("a", () => this[scenario]());
  }

  timers() {
    const interval = setInterval(() => this.emit("Interval"), 20);
    setTimeout(() => clearInterval(interval), 30);
    clearTimeout(Number(setTimeout(() => this.emit("Cleared"), 10)));
    setImmediate(() => this.emit("Immediate"));
    queueMicrotask(() => this.emit("Microtask"));
  }

  async files() {
    await writeFile(`${this.folder}/note`, "more", { flag: "a" });
    this.emit("Read", await readFile(`${this.folder}/note`, "utf8"));
  }

  async hooks() {
    const store = { get: async () => new Counter(1).load() };
    this.pauseAfter(store, "get");
    this.emit("Got", await store.get());
  }

  floating() {
    Promise.resolve().then(() => new Counter(0).store(1));
  }

  state() {
    const elapsed = Date.parse(new Date().toISOString()) - this.began;
    return { elapsed, random: String(this.random), count: new Counter(0).load(), map: new Map([[1, new Set([2, 1])]]) };
  }
}
