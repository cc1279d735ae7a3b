import { Driver } from "gainsay";
import { Cache } from "../../../cache.mjs";

export default class SharedDownload extends Driver {
  downloads = 0;
  served = new Set();

  setup() {
    const cache = new Cache(async () => {
      this.downloads++;
      await this.pause();
      return "page";
    });
    for (const client of this.constants.Clients) {
      this.spawn(client, async () => {
        this.emit("Ask", client);
        await cache.get("/index.html");
        this.served.add(client);
        this.emit("Receive", client);
      });
    }
  }

  state() {
    return { downloads: this.downloads, served: this.served };
  }
}
