final class Counter {
    private final int limit;
    private int count;

    Counter(int limit) {
        this.limit = limit;
    }

    int load() {
        return count;
    }

    void store(int value) {
        if (value > limit) {
            throw new IllegalArgumentException("over the limit");
        }
        count = value;
    }
}
