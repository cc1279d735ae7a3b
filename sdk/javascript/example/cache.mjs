export class Cache {
  /** @type {Map<string, Promise<string> | string>} */
  #pages = new Map();

  /** @param {(url: string) => Promise<string>} download */
  constructor(download) {
    this.download = download;
  }

  /** @param {string} url */
  async get(url) {
    if (!this.#pages.has(url)) {
      this.#pages.set(url, this.download(url));
    }
    return this.#pages.get(url);
  }
}
