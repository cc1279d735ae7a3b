"use strict";
const { DriverError } = require("./blame.js");
const clock = require("./clock.js");

/** Named timers, for code that is made of steps. The move `Timeout name` fires the earliest. */
class Timers {
  /** Milliseconds since the run began. */
  now = 0;
  #drift;
  /** @type {Map<string, number>} */
  #deadlines = new Map();

  /** @param {{drift?: boolean}} [options] With `drift`, any timer may fire next, as when clocks disagree. */
  constructor({ drift = false } = {}) {
    this.#drift = drift;
  }

  /**
   * Starts the timer, or starts it again.
   * @param {string} name
   * @param {number} milliseconds
   */
  set(name, milliseconds) {
    this.#deadlines.set(name, this.now + milliseconds);
  }

  /** @param {string} name */
  cancel(name) {
    this.#deadlines.delete(name);
  }

  /** @returns {import("./encoding.js").Move[]} */
  moves() {
    const earliest = Math.min(...this.#deadlines.values());
    const due = [...this.#deadlines.keys()].filter((name) => this.#drift || this.#deadlines.get(name) === earliest);
    return due.sort().map((name) => ["Timeout", name]);
  }

  /**
   * Advances `now`, and `Date.now()` with it, to the timer's deadline.
   * @param {string} name
   */
  fire(name) {
    const deadline = this.#deadlines.get(name);
    if (deadline === undefined) throw new DriverError(`the timer ${name} is not set`);
    const waited = Math.max(0, deadline - this.now);
    this.cancel(name);
    this.now += waited;
    clock.advance(waited);
  }
}

module.exports = { Timers };
