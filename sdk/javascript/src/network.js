"use strict";
const { DriverError } = require("./blame.js");

/** @typedef {import("./encoding.js").Move} Move */
/** @typedef {string | number} Node */
/** @typedef {"Drop" | "Duplicate" | "Cut" | "Partition"} Fault */

const FAULTS = ["Drop", "Duplicate", "Cut", "Partition"];

/**
 * One channel from each node to each node; the schedule decides what arrives, when, and what is lost.
 * A driver offers `moves()`, and passes those moves to `step()`.
 * @template [Message=any]
 */
class Network {
  #nodes;
  #fifo;
  /** @type {string[]} */
  #faults;
  /** @type {{from: Node, to: Node, messages: Message[], isCut: boolean}[]} */
  #channels;
  /** @type {Set<Node>} */
  #isolated = new Set();

  /**
   * @param {Iterable<Node>} nodes
   * @param {{fifo?: boolean, faults?: Fault[]}} [options] Cut lasts until Heal, and Partition until Rejoin.
   */
  constructor(nodes, { fifo = true, faults = [] } = {}) {
    const unknown = faults.find((fault) => !FAULTS.includes(fault));
    if (unknown) throw new DriverError(`a network has no fault ${unknown}; it has ${FAULTS.join(", ")}`);
    this.#nodes = [...nodes];
    this.#fifo = fifo;
    this.#faults = faults;
    this.#channels = this.#nodes.flatMap((from) => this.#nodes.map((to) => ({ from, to, messages: [], isCut: false })));
  }

  /**
   * The message is lost if the two are not connected.
   * @param {Node} from
   * @param {Node} to
   * @param {Message} message
   */
  send(from, to, message) {
    if (this.connected(from, to)) this.#channel(from, to).messages.push(message);
  }

  /**
   * Oldest first.
   * @param {Node} from
   * @param {Node} to
   */
  inFlight(from, to) {
    return [...this.#channel(from, to).messages];
  }

  /**
   * @param {Node} one
   * @param {Node} other
   */
  connected(one, other) {
    return one === other || !(this.#channel(one, other).isCut || this.#isolated.has(one) || this.#isolated.has(other));
  }

  /**
   * Loses everything on its way to or from a node, as when it crashes.
   * @param {Node} node
   */
  clear(node) {
    for (const channel of this.#channels) if (channel.from === node || channel.to === node) channel.messages = [];
  }

  /** @param {Move} move */
  handles([kind]) {
    return ["Deliver", "Heal", "Rejoin", ...FAULTS].includes(kind);
  }

  moves() {
    const kinds = ["Deliver", ...["Drop", "Duplicate"].filter((fault) => this.#faults.includes(fault))];
    /** @type {Move[]} */
    const moves = [];
    for (const { from, to, messages } of this.#channels) {
      const places = this.#fifo ? messages.slice(0, 1).map(() => []) : messages.map((_, index) => [index]);
      for (const place of places) for (const kind of kinds) moves.push([kind, from, to, ...place]);
    }
    for (const { from, to, isCut } of this.#faults.includes("Cut") ? this.#channels : []) {
      if (this.#nodes.indexOf(from) < this.#nodes.indexOf(to)) moves.push([isCut ? "Heal" : "Cut", from, to]);
    }
    for (const node of this.#faults.includes("Partition") ? this.#nodes : []) {
      moves.push([this.#isolated.has(node) ? "Rejoin" : "Partition", node]);
    }
    return moves;
  }

  /**
   * @param {Move} move
   * @returns {Message | undefined} The message that was delivered, dropped or duplicated.
   */
  step(move) {
    if (!this.handles(move)) throw new DriverError(`${move[0]} is no move of a network`);
    const [kind, from, to, index = 0] = move;
    if (kind === "Partition") this.#isolated.add(from);
    else if (kind === "Rejoin") this.#isolated.delete(from);
    else if (kind === "Cut" || kind === "Heal") {
      this.#channel(from, to).isCut = this.#channel(to, from).isCut = kind === "Cut";
    } else {
      const { messages } = this.#channel(from, to);
      if (kind !== "Duplicate") return messages.splice(index, 1)[0];
      messages.splice(index, 0, messages[index]);
      return messages[index];
    }
    for (const channel of this.#channels) if (!this.connected(channel.from, channel.to)) channel.messages = [];
    return undefined;
  }

  /**
   * @param {Node} from
   * @param {Node} to
   */
  #channel(from, to) {
    const channel = this.#channels.find((channel) => channel.from === from && channel.to === to);
    if (channel) return channel;
    throw new DriverError(
      `the network has no channel from ${from} to ${to}; its nodes are ${JSON.stringify(this.#nodes)}`,
    );
  }
}

module.exports = { Network };
