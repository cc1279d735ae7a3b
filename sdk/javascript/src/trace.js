"use strict";
const fs = require("node:fs");
const { encode } = require("./encoding.js");

/** Records what running code does, one JSON line for each step, for `gainsay tla validate`. It needs no driver. */
class TraceLog {
  #descriptor;

  /** @param {string} path */
  constructor(path) {
    this.#descriptor = fs.openSync(path, "w");
  }

  /**
   * The state before the first step.
   * @param {Record<string, unknown>} state
   */
  start(state) {
    this.#write({ events: [], state });
  }

  /**
   * The spec's action has happened, and left these variables so. Any of them may be left out.
   * @param {string} action
   * @param {unknown[]} [args]
   * @param {Record<string, unknown>} [state]
   */
  log(action, args = [], state = {}) {
    this.#write({ action, args, state });
  }

  close() {
    fs.closeSync(this.#descriptor);
  }

  /** @param {object} record */
  #write(record) {
    fs.writeFileSync(this.#descriptor, `${JSON.stringify(encode(record))}\n`);
  }
}

module.exports = { TraceLog };
