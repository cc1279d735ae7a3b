"use strict";
// Tells an exception of the target, which is a failure, from one of the driver, which is an error.
const fs = require("node:fs");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

/** @typedef {{kind: string, message: string, file?: string, line?: number}} Failure */

/** A mistake in the driver. */
class DriverError extends Error {}

const root = () => fs.realpathSync(process.env.GAINSAY_ROOT ?? ".") + path.sep;

/**
 * The protocol's `failure` if the innermost frame in the repository is the target's.
 * @param {unknown} error
 * @returns {Failure | undefined}
 */
function failureOf(error) {
  if (!(error instanceof Error) || error instanceof DriverError) return undefined;
  const frames = (error.stack ?? "").matchAll(/^\s+at (?:.*? \(|async )?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/gm);
  for (const [, place, line] of frames) {
    const file = path.relative(root(), place.startsWith("file:") ? fileURLToPath(place) : place);
    const folders = file.split(path.sep);
    if (folders[0] === ".." || folders.includes("node_modules")) continue;
    if (folders[0] === "gainsay") return undefined;
    return { kind: error.constructor.name, message: error.message, file, line: Number(line) };
  }
  return undefined;
}

/**
 * A stack trace without the SDK's frames or Node's.
 * @param {unknown} error
 */
function describe(error) {
  if (!(error instanceof Error)) return `${String(error)} was thrown, which is no Error and so has no place`;
  const isOurs = (/** @type {string} */ line) =>
    /^\s+at /.test(line) && (line.includes(__dirname) || /node:/.test(line));
  const lines = (error.stack ?? error.message).split("\n").filter((line) => !isOurs(line));
  return lines.join("\n").replaceAll(root(), "");
}

module.exports = { DriverError, describe, failureOf };
