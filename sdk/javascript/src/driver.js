"use strict";
const { DriverError } = require("./blame.js");
const { encode } = require("./encoding.js");
const { Run, currentTask } = require("./run.js");

/** @typedef {import("./encoding.js").Move} Move */
/** @typedef {{task: string | undefined, self: any, args: any[], result?: any}} Call */

/** Override `setup` and `state`, and export the class. Every run gets a new instance. */
class Driver {
  /** Settings for gainsay to vary, the usual value first. @type {Record<string, unknown[]>} */
  static knobs = {};
  /** How likely each kind of move is, against 1. @type {Record<string, number>} */
  static weights = {};
  /** Which of the driver's own kinds of move are faults. @type {string[]} */
  static faults = [];

  #run = Run.current;
  /** The constants of `Spec.cfg`, with sets as arrays and model values as strings. */
  constants = this.#run.setup.constants;
  /** This run's value of each knob. */
  knob = this.#run.setup.knobs;

  /** An empty folder for this run: the only place where a driver can write. */
  get folder() {
    return this.#run.folder;
  }

  /**
   * Creates the objects under test, and spawns tasks.
   * @returns {void | Promise<void>}
   */
  setup() {
    throw new DriverError("the driver needs a setup() method");
  }

  /**
   * The spec's variables as they stand in the real code. Leave out those that cannot be seen.
   * @returns {Record<string, unknown>}
   */
  state() {
    throw new DriverError("the driver needs a state() method");
  }

  /**
   * The driver's own moves that are enabled now, such as `["Deliver", "a", "b"]`.
   * @returns {Move[]}
   */
  moves() {
    return [];
  }

  /**
   * Makes one of the driver's own moves. It ends once every promise that can settle has.
   * @param {Move} move
   * @returns {void | Promise<void>}
   */
  step(move) {
    throw new DriverError(`moves() offers ${move[0]}, so the driver needs a step() method`);
  }

  /**
   * Says that the spec's action has just happened.
   * @param {string} action
   * @param {unknown[]} args
   */
  emit(action, ...args) {
    this.#run.events.push({ action, args: encode(args) });
  }

  /**
   * Adds a task, paused before its first line. If it must finish and cannot, the run fails as a deadlock.
   * @param {string} name
   * @param {() => unknown} body
   * @param {{mustFinish?: boolean}} [options]
   */
  spawn(name, body, { mustFinish = true } = {}) {
    this.#run.spawn(name, body, mustFinish);
  }

  /** The name of the task on whose behalf the calling code runs. */
  get task() {
    return currentTask.getStore();
  }

  /**
   * Waits as input or output would, until the move `Run name`.
   * @param {string} [name] The calling task's, unless given.
   */
  pause(name) {
    return this.#run.pause(name);
  }

  /**
   * Calls `hook` as the method is entered.
   * @template {object} T
   * @param {T} object An instance, a prototype or a CommonJS module.
   * @param {keyof T & string} method
   * @param {(call: Call) => void} hook
   */
  onCall(object, method, hook) {
    this.#wrap(object, method, (call, proceed) => {
      hook(call);
      return proceed();
    });
  }

  /**
   * Calls `hook` as the method returns or its promise is fulfilled, but not when it throws.
   * @template {object} T
   * @param {T} object
   * @param {keyof T & string} method
   * @param {(call: Call) => void} hook
   */
  onReturn(object, method, hook) {
    this.#wrap(object, method, (call, proceed) => {
      const result = proceed();
      if (!(result instanceof Promise)) {
        hook({ ...call, result });
        return result;
      }
      // The caller gets the very same promise, so that it goes on no later than it would have.
      result.then(
        (result) => hook({ ...call, result }),
        () => {},
      );
      return result;
    });
  }

  /**
   * Holds back the result of an async method that does input or output, until the move `Run task`.
   * @template {object} T
   * @param {T} object
   * @param {keyof T & string} method
   */
  pauseAfter(object, method) {
    const symbol = `${object.constructor?.name ?? "Object"}.${method}`;
    this.#run.pauses.push(`after ${symbol}`);
    this.#run.patched.push(symbol);
    this.#wrap(object, method, (_call, proceed) => {
      const result = proceed();
      if (typeof result?.then !== "function") throw new DriverError(`${symbol} returns no promise, so it cannot pause`);
      return Promise.resolve(result).finally(() => {
        this.#run.pausesReached.push(`after ${symbol}`);
        return this.pause();
      });
    });
  }

  /**
   * @param {any} object
   * @param {string} method
   * @param {(call: Call, proceed: () => any) => unknown} around
   */
  #wrap(object, method, around) {
    const [run, original, own] = [this.#run, object[method], Object.getOwnPropertyDescriptor(object, method)];
    if (typeof original !== "function") throw new DriverError(`there is no method ${method} to watch`);
    object[method] = function (/** @type {unknown[]} */ ...args) {
      const proceed = () => original.apply(this, args);
      return run.isMoving ? around({ task: currentTask.getStore(), self: this, args }, proceed) : proceed();
    };
    run.cleanUps.push(() => (own ? Object.defineProperty(object, method, own) : delete object[method]));
  }
}

module.exports = { Driver };
