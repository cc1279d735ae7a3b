from turnstile import Turnstile

from gainsay import Driver


class Turns(Driver):
    def setup(self):
        self.gate, self.visits = Turnstile(), 0

    def moves(self):
        gate = self.gate
        asking = [("Ask", who) for who in self.constants["People"] if who not in [*gate.inside, *gate.waiters]]
        return asking + [("Leave", who) for who in sorted(gate.inside)] + [("Admit",)] * self.can_admit()

    def can_admit(self):
        return bool(self.gate.waiters) and not self.gate.inside

    def step(self, kind, *who):
        {"Ask": self.gate.acquire, "Admit": self.gate.admit, "Leave": self.gate.release}[kind](*who)
        self.visits = self.visits or int(kind == "Leave")
        self.emit(kind, *who)

    def state(self):
        return {"inside": self.gate.inside, "queue": self.gate.waiters, "visits": self.visits}
