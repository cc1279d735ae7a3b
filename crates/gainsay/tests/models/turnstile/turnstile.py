class Turnstile:
    def __init__(self):
        self.inside = set()
        self.waiters = []

    def acquire(self, who):
        self.waiters.append(who)

    def admit(self):
        if not self.inside:
            self.inside.add(self.waiters.pop(0))

    def release(self, who):
        self.inside.remove(who)
