"use strict";
// Fake timers. Time stands still unless a move advances it, so that a run does not depend on the machine's speed.
const { AsyncResource } = require("node:async_hooks");
const { syncBuiltinESMExports } = require("node:module");
const timers = require("node:timers");
const promises = require("node:timers/promises");
const { promisify } = require("node:util");

const EPOCH = 1_700_000_000_000;
const LONGEST_DELAY = 2 ** 31 - 1;
const realImmediate = setImmediate;

let now = 0;
let nextId = 1;
/** In the order in which they were set. @type {Set<Timer>} */
const pending = new Set();

class Timer {
  #hasRef = true;

  /**
   * @param {() => void} callback
   * @param {number} delay
   * @param {boolean} repeats
   */
  constructor(callback, delay, repeats) {
    this.id = nextId++;
    this.callback = AsyncResource.bind(callback);
    this.delay = delay;
    this.repeats = repeats;
    this.due = 0;
    this.refresh();
  }

  refresh() {
    this.close();
    this.due = now + this.delay;
    pending.add(this);
    return this;
  }

  close() {
    pending.delete(this);
    return this;
  }

  ref() {
    this.#hasRef = true;
    return this;
  }

  unref() {
    this.#hasRef = false;
    return this;
  }

  hasRef() {
    return this.#hasRef;
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }
}

function reset() {
  [now, nextId] = [0, 1];
  pending.clear();
}

function hasTimers() {
  return pending.size > 0;
}

/** Advances to the earliest timer, and calls it. */
function tick() {
  const timer = [...pending].reduce((first, other) => (other.due < first.due ? other : first));
  now = Math.max(now, timer.due);
  timer.close();
  if (timer.repeats) timer.refresh();
  timer.callback();
}

/** @param {number} milliseconds */
function advance(milliseconds) {
  now += milliseconds;
}

/** Lets every promise that can settle do so. Real file operations finish too, so that none ends at a time of its own. */
async function settle() {
  const isFileOperation = (/** @type {string} */ resource) => /^(FSReq|FileHandleCloseReq|CloseReq)/.test(resource);
  do await new Promise((resolve) => realImmediate(resolve));
  while (process.getActiveResourcesInfo().some(isFileOperation));
}

/** As Node reads a delay. @param {unknown} delay */
function clamped(delay) {
  return Number(delay) >= 1 && Number(delay) <= LONGEST_DELAY ? Math.trunc(Number(delay)) : 1;
}

/** @param {boolean} repeats */
function scheduling(repeats) {
  return (/** @type {Function} */ callback, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...rest) =>
    new Timer(() => callback(...rest), clamped(delay), repeats);
}

/**
 * @param {number} delay
 * @param {unknown} value
 * @param {{signal?: AbortSignal}} [options]
 */
function sleep(delay, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const timer = new Timer(() => resolve(value), delay, false);
    const aborted = Object.assign(new Error("The operation was aborted"), { name: "AbortError", code: "ABORT_ERR" });
    const abort = () => reject(timer.close() && aborted);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Call it before the target loads, which may keep whatever it finds. */
function install() {
  const clear = (/** @type {unknown} */ handle) => [...pending].find((timer) => timer.id === Number(handle))?.close();
  /** @type {Record<string, (...parameters: any[]) => unknown>} */
  const promised = {
    setTimeout: (delay, value, options) => sleep(clamped(delay), value, options),
    setImmediate: (value, options) => sleep(0, value, options),
    async *setInterval(delay, value, options) {
      for (;;) yield await sleep(clamped(delay), value, options);
    },
  };
  const immediately = (/** @type {Function} */ callback, /** @type {unknown[]} */ ...rest) =>
    new Timer(() => callback(...rest), 0, false);
  const fakes = {
    setTimeout: Object.assign(scheduling(false), { [promisify.custom]: promised.setTimeout }),
    setImmediate: Object.assign(immediately, { [promisify.custom]: promised.setImmediate }),
    setInterval: scheduling(true),
    clearTimeout: clear,
    clearImmediate: clear,
    clearInterval: clear,
  };
  Object.assign(globalThis, fakes);
  Object.assign(timers, fakes);
  Object.assign(promises, promised);
  syncBuiltinESMExports();

  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    fakes.setTimeout(() => controller.abort(new DOMException("The operation timed out", "TimeoutError")), delay);
    return controller.signal;
  };
  Date.now = () => EPOCH + now;
  globalThis.Date = new Proxy(Date, {
    construct: (real, given, derived) => Reflect.construct(real, given.length ? given : [Date.now()], derived),
    apply: (real) => new real(Date.now()).toString(),
  });
  performance.now = () => now;
  const hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const elapsed = Math.round(now * 1e6) - seconds * 1e9 - nanoseconds;
    return /** @type {[number, number]} */ ([Math.floor(elapsed / 1e9), elapsed % 1e9]);
  };
  process.hrtime = Object.assign(hrtime, { bigint: () => BigInt(Math.round(now * 1e6)) });
}

module.exports = { advance, hasTimers, install, reset, settle, tick };
