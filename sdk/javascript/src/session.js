"use strict";
// Answers the requests of the driver protocol.
const { DriverError } = require("./blame.js");
const clock = require("./clock.js");
const { encode } = require("./encoding.js");
const { Run, currentTask } = require("./run.js");

/** @typedef {import("./encoding.js").Move} Move */
/** @typedef {typeof import("./driver.js").Driver} DriverClass */

/** A `setup` that needs more timers than this is taken to wait for ever. */
const MOST_TICKS_IN_SETUP = 10_000;

class Session {
  #driverClass;
  #faults;
  #hasDeclared = false;
  /** @type {import("./driver.js").Driver | undefined} */
  #driver;
  /** What each enabled move does, by its JSON. @type {Map<string, () => unknown>} */
  #enabled = new Map();

  /** @param {DriverClass} driverClass */
  constructor(driverClass) {
    this.#driverClass = driverClass;
    this.#faults = [...driverClass.faults, ...(process.env.GAINSAY_FAULTS ?? "").split(" ").filter(Boolean)];
  }

  /** @param {any} request */
  async answer(request) {
    if (request.op === "step") return this.#step(request.move);
    const replies = [await this.#reset(request)];
    if (request.op === "reset") return { ...replies[0], declares: this.#declarations() };
    for (const move of request.moves) {
      if (!Run.current.failure && this.#enabled.has(JSON.stringify(move, withSortedKeys))) {
        replies.push(await this.#step(move));
      }
    }
    return { replies };
  }

  #declarations() {
    if (this.#hasDeclared) return undefined;
    this.#hasDeclared = true;
    const [{ knobs, weights }, { pauses, patched }] = [this.#driverClass, Run.current];
    return { knobs, weights, faults: this.#faults, pauses, patched, run: true };
  }

  /** @param {Run["setup"]} setup */
  async #reset({ seed, constants, knobs }) {
    Run.current?.end();
    clock.reset();
    Math.random = seeded(seed);
    const usual = Object.entries(this.#driverClass.knobs).map(([name, values]) => [name, values[0]]);
    const run = new Run({ seed, constants, knobs: { ...Object.fromEntries(usual), ...knobs } });
    Run.current = run;
    this.#driver = new this.#driverClass();
    let isSetUp = false;
    // Even an exception of the target is no finding here.
    const setup = Promise.resolve(this.#driver.setup()).catch((error) => (run.mistake ??= { error }));
    setup.finally(() => (isSetUp = true));
    await clock.settle();
    for (let ticks = 0; !isSetUp; ticks++) {
      if (!clock.hasTimers() || ticks === MOST_TICKS_IN_SETUP) {
        throw new DriverError("setup() never finishes: it waits for a paused task, or pauses itself");
      }
      clock.tick();
      await clock.settle();
    }
    return this.#observe();
  }

  /** @param {Move} move */
  async #step(move) {
    const [run, make] = [Run.current, this.#enabled.get(JSON.stringify(move, withSortedKeys))];
    if (!make) throw new DriverError(`the move ${JSON.stringify(move)} is not enabled`);
    run.isMoving = true;
    new Promise((resolve) => resolve(currentTask.run(undefined, make))).catch((error) => run.fail(error));
    await clock.settle();
    run.isMoving = false;
    return this.#observe();
  }

  #observe() {
    const [run, driver] = [Run.current, this.#driver];
    if (run.mistake || !driver) throw run.mistake?.error;
    /** @type {[Move, () => unknown][]} */
    const offers = run.paused().map((name) => [["Run", name], () => run.resume(name)]);
    if (clock.hasTimers()) offers.push([["Tick"], clock.tick]);
    for (const move of driver.moves()) offers.push([encode(move), () => driver.step(move)]);
    this.#enabled = new Map(offers.map(([move, make]) => [JSON.stringify(move, withSortedKeys), make]));

    const [moves, blocked] = [offers.map(([move]) => move), run.blocked()];
    // A fault may end a hang, but nobody can count on one.
    if (blocked.length > 0 && moves.every(([kind]) => this.#faults.includes(kind))) {
      run.failure ??= { kind: "deadlock", message: `nothing will wake ${blocked.join(", ")}` };
    }
    const state = driver.state();
    if (state?.constructor !== Object) throw new DriverError("state() must return an object of the model's variables");
    const [events, pauses] = [run.events.splice(0), run.pausesReached.splice(0)];
    return { events, state: encode(state), moves, blocked, pauses, failure: run.failure };
  }
}

/**
 * gainsay may send a move back with its objects' keys in another order.
 * @param {string} _key
 * @param {any} value
 */
function withSortedKeys(_key, value) {
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
}

/** A counter, scrambled by the finaliser of MurmurHash3. @param {number} seed */
function seeded(seed) {
  return () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

module.exports = { Session };
