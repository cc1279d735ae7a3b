package gainsay;

import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Time that stands still unless a move advances it. The target's calls to methods of these names come here. */
public final class VirtualTime {
    private static final Instant EPOCH = Instant.ofEpochSecond(1_700_000_000);
    /** Each reading is later than the last, as code that orders things by timestamp expects. */
    private static final long READING = 1000;
    private static final AtomicLong NANOSECONDS = new AtomicLong();

    private VirtualTime() {}

    public static long nanoTime() {
        return NANOSECONDS.addAndGet(READING);
    }

    public static Instant now() {
        return EPOCH.plusNanos(nanoTime());
    }

    public static long currentTimeMillis() {
        return now().toEpochMilli();
    }

    /** In a spawned thread, this is a pause. */
    public static void sleep(long milliseconds) throws InterruptedException {
        long wakesAt = NANOSECONDS.get() + Math.min(TimeUnit.MILLISECONDS.toNanos(milliseconds), Long.MAX_VALUE / 4);
        if (Thread.currentThread() instanceof Strand strand && !strand.isInterrupted()) {
            strand.pause();
        }
        if (Thread.interrupted()) {
            throw new InterruptedException("sleep interrupted");
        }
        NANOSECONDS.accumulateAndGet(wakesAt, Math::max);
    }

    static void advance(long nanoseconds) {
        NANOSECONDS.addAndGet(nanoseconds);
    }

    static void reset() {
        NANOSECONDS.set(0);
    }
}
