import threading
import time

from counter import Counter

from gainsay import ThreadDriver


class Counting(ThreadDriver):
    knobs = {"amount": [1, 2]}

    def setup(self) -> None:
        self.counter = Counter(self.constants["Limit"])
        for client in self.constants["Clients"]:
            self.spawn(client, self.add, client)

    def add(self, client: str) -> None:
        print("{ noise")
        if client == "stuck":
            threading.Event().wait()
        elif client == "sleepy":
            time.sleep(3600)
        elif client == "clumsy":
            raise ValueError("a slip")
        seen = self.counter.load()
        self.emit("Read", client)
        self.pause()
        self.counter.store(seen + self.knob["amount"])
        self.emit("Write", client)

    def state(self) -> dict[str, object]:
        return {"count": self.counter.load()}
