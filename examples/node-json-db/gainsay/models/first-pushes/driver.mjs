import { createRequire } from "node:module";
import { Driver } from "gainsay";

const { JsonDB } = createRequire(import.meta.url)("../../../vendor/node-json-db");

export default class FirstPushes extends Driver {
  file = '{"user":{}}';
  answered = new Set();

  setup() {
    const adapter = { readAsync: () => this.read(), writeAsync: (/** @type {unknown} */ data) => this.write(data) };
    const database = new JsonDB({ adapter, saveOnPush: true, separator: "/" });
    for (const client of this.constants.Clients) {
      this.spawn(client, async () => {
        await database.push("/user", { [client]: "some value" }, false);
        this.answered.add(client);
        this.emit("Save", client);
      });
    }
  }

  async read() {
    const text = this.file;
    this.emit("Read", this.task);
    await this.pause();
    this.emit("Load", this.task);
    return JSON.parse(text);
  }

  /** Writes finish in the order in which they began. @param {unknown} data */
  async write(data) {
    const text = JSON.stringify(data);
    this.emit("Merge", this.task);
    await this.pause("disk");
    this.file = text;
  }

  state() {
    return { stored: Object.keys(JSON.parse(this.file).user), answered: this.answered };
  }
}
