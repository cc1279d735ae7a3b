/* The code under test. */
struct counter {
    int count, limit;
};

static int counter_load(const struct counter *counter) { return counter->count; }

/* Returns 0, or the line of the check that failed. */
static int counter_store(struct counter *counter, int value) {
    if (value > counter->limit) return __LINE__;
    counter->count = value;
    return 0;
}
