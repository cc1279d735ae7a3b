package gainsay;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Named timers, for code that is made of steps. The move {@code Timeout name} fires the earliest. */
public final class Timers {
    private final Map<String, Duration> deadlines = new TreeMap<>();
    private Duration now = Duration.ZERO;
    private boolean drifts;

    public Timers() {}

    /** Any timer may fire next, as when clocks disagree. */
    public Timers drifting() {
        drifts = true;
        return this;
    }

    /** The time since the run began. */
    public Duration now() {
        return now;
    }

    /** Starts the timer, or starts it again. */
    public void set(String name, Duration delay) {
        deadlines.put(name, now.plus(delay));
    }

    public void cancel(String name) {
        deadlines.remove(name);
    }

    public List<Move> moves() {
        return deadlines.keySet().stream()
                .filter(name -> drifts || deadlines.get(name).equals(Collections.min(deadlines.values())))
                .map(name -> Move.of("Timeout", name))
                .toList();
    }

    /** Advances {@link #now}, and the virtual clock with it, to the timer's deadline. */
    public void fire(String name) {
        Duration deadline = deadlines.remove(name);
        if (deadline == null) {
            throw new DriverError("the timer " + name + " is not set");
        }
        if (deadline.compareTo(now) > 0) {
            VirtualTime.advance(deadline.minus(now).toNanos());
            now = deadline;
        }
    }
}
