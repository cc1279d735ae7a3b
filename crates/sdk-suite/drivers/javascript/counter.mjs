export class Counter {
  #count = 0;

  /** @param {number} limit */
  constructor(limit) {
    this.limit = limit;
  }

  load() {
    return this.#count;
  }

  /** @param {number} value */
  store(value) {
    if (value > this.limit) throw new RangeError("over the limit");
    this.#count = value;
  }
}
