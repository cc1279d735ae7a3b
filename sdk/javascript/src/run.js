"use strict";
// One run: its tasks, what they have reported, and what went wrong.
const { AsyncLocalStorage } = require("node:async_hooks");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { DriverError, failureOf } = require("./blame.js");

/** The name of the task on whose behalf code runs. @type {AsyncLocalStorage<string | undefined>} */
const currentTask = new AsyncLocalStorage();

class Run {
  /** The run in progress. @type {Run} */
  static current;

  /** @type {{action: string, args: unknown[]}[]} */
  events = [];
  /** @type {import("./blame.js").Failure | undefined} */
  failure;
  /** An exception that the driver is to blame for. @type {{error: unknown} | undefined} */
  mistake;
  /** For each name, those that wait at a pause, oldest first. @type {Map<string, (() => void)[]>} */
  gates = new Map();
  /** The tasks that must finish and have not. @type {Set<string>} */
  unfinished = new Set();
  /** The pauses in the target that the driver has set. @type {string[]} */
  pauses = [];
  /** @type {string[]} */
  pausesReached = [];
  /** @type {string[]} */
  patched = [];
  /** @type {(() => void)[]} */
  cleanUps = [];
  /** Hooks are silent outside a move. */
  isMoving = false;
  /** @type {string | undefined} */
  #folder;

  /** @param {{seed: number, constants: Record<string, any>, knobs: Record<string, any>}} setup */
  constructor(setup) {
    this.setup = setup;
  }

  get folder() {
    this.#folder ??= fs.mkdtempSync(path.join(os.tmpdir(), "run-"));
    return this.#folder;
  }

  /**
   * @param {string} name
   * @param {() => unknown} body
   * @param {boolean} mustFinish
   */
  spawn(name, body, mustFinish) {
    if (this.gates.has(name)) throw new DriverError(`two tasks are named ${name}`);
    if (mustFinish) this.unfinished.add(name);
    const finished = currentTask.run(name, () => this.pause(name).then(body));
    finished.catch((error) => this.fail(error)).finally(() => this.unfinished.delete(name));
  }

  /**
   * @param {string} [name]
   * @returns {Promise<void>}
   */
  pause(name = currentTask.getStore()) {
    if (name === undefined) {
      const error = new DriverError("outside a spawned task, pause() needs a name");
      // The target may swallow what is thrown.
      this.fail(error);
      throw error;
    }
    return new Promise((resolve) => this.gates.set(name, [...(this.gates.get(name) ?? []), resolve]));
  }

  /** @param {string} name */
  resume(name) {
    this.gates.get(name)?.shift()?.();
  }

  paused() {
    return [...this.gates].filter(([, waiting]) => waiting.length > 0).map(([name]) => name);
  }

  blocked() {
    return [...this.unfinished].filter((name) => !this.gates.get(name)?.length);
  }

  /** @param {unknown} error */
  fail(error) {
    const failure = failureOf(error);
    if (failure) this.failure ??= failure;
    else this.mistake ??= { error };
  }

  end() {
    for (const cleanUp of this.cleanUps.reverse()) cleanUp();
    if (this.#folder) fs.rmSync(this.#folder, { recursive: true, force: true });
  }
}

module.exports = { Run, currentTask };
