class Counter:
    def __init__(self, limit: int) -> None:
        self._count, self._limit = 0, limit

    def load(self) -> int:
        return self._count

    def store(self, value: int) -> None:
        if value > self._limit:
            raise ValueError("over the limit")
        self._count = value
