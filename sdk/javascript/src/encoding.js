"use strict";
// JavaScript values as the JSON that gainsay matches against a model's values.
const { DriverError } = require("./blame.js");

/** @typedef {[kind: string, ...arguments: any[]]} Move */

/**
 * A copy of `value` as it is now.
 * @param {unknown} value
 * @returns {any}
 */
function encode(value) {
  if (value === undefined || value === null) return null;
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "bigint") return { "#bigint": String(value) };
  if (Array.isArray(value)) return value.map(encode);
  if (value instanceof Set) return sorted([...value].map(encode));
  if (value instanceof Map) return { "#map": sorted([...value].map(encode)) };
  if (typeof value === "object" && !(value instanceof Promise) && !(value instanceof Date)) {
    const known = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(known.map(([key, item]) => [key, encode(item)]));
  }
  throw new DriverError(`cannot report ${value} to gainsay; use strings, integers, booleans, arrays, sets and objects`);
}

/** @param {unknown[]} items */
function sorted(items) {
  return items.sort((left, right) => (JSON.stringify(left) < JSON.stringify(right) ? -1 : 1));
}

module.exports = { encode };
