"use strict";
// `node main.js DRIVER`: loads a driver and serves it to gainsay.
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { describe } = require("./blame.js");
const clock = require("./clock.js");
const { Driver } = require("./driver.js");
const { Run } = require("./run.js");
const { Session } = require("./session.js");

const NEWLINE = 10;

/** @param {string} file */
async function load(file) {
  const exported = (await import(pathToFileURL(file).href)).default;
  // TypeScript's CommonJS output nests the default export.
  const driverClass = exported?.default ?? exported;
  if (driverClass?.prototype instanceof Driver) return driverClass;
  throw new Error(`${file} must export a subclass of Driver, as its default export or as module.exports`);
}

/**
 * Reading blocks the event loop, so nothing can happen between two moves.
 * @param {number} descriptor
 */
function* linesOf(descriptor) {
  const chunk = Buffer.alloc(1 << 16);
  let unread = Buffer.alloc(0);
  for (let length = fs.readSync(descriptor, chunk); length > 0; length = fs.readSync(descriptor, chunk)) {
    unread = Buffer.concat([unread, chunk.subarray(0, length)]);
    for (let end = unread.indexOf(NEWLINE); end >= 0; end = unread.indexOf(NEWLINE)) {
      yield unread.toString("utf8", 0, end);
      unread = unread.subarray(end + 1);
    }
  }
}

/** @param {string} file */
async function serve(file) {
  const { GAINSAY_REQUESTS: requests, GAINSAY_REPLIES: replies } = process.env;
  if (!requests || !replies) throw new Error("a driver must be started by gainsay");
  Error.stackTraceLimit = 100;
  clock.install();
  const session = new Session(await load(file));
  process.on("uncaughtException", (error) => Run.current.fail(error));
  process.on("unhandledRejection", (error) => Run.current.fail(error));
  const output = fs.openSync(replies, "w");
  for (const line of linesOf(fs.openSync(requests, "r"))) {
    const reply = await session.answer(JSON.parse(line)).catch((error) => ({ error: describe(error) }));
    fs.writeFileSync(output, `${JSON.stringify(reply)}\n`);
  }
}

serve(process.argv[2]).then(
  () => process.exit(0),
  (error) => {
    console.error(describe(error));
    process.exit(1);
  },
);
