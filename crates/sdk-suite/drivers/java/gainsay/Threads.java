import gainsay.ThreadDriver;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What only the Java SDK has. cases/java.json says what each scenario must show. */
final class Threads extends ThreadDriver {
    private final long began = System.currentTimeMillis();
    private final Lock lock = new ReentrantLock();

    @Override
    protected void setup() {
        switch (this.<String>constant("Scenario")) {
            case "lock" -> {
                spawn("a", this::useLock);
                spawn("b", this::useLock);
            }
            case "monitors" -> {
                spawn("a", () -> takeBoth(this, lock));
                spawn("b", () -> takeBoth(lock, this));
            }
            case "timeout" -> spawn("a", () -> emit("InTime", new Semaphore(0).tryAcquire(1, TimeUnit.SECONDS)));
            case "executor" -> spawn("a", () -> executor("job").execute(() -> emit("Ran", task())));
            case "sleep" -> spawn("a", () -> Thread.sleep(120_000));
            default -> spawn("a", () -> {
                Thread stranger = new Thread(() -> emit("Stray"));
                stranger.setUncaughtExceptionHandler((thread, error) -> {});
                stranger.start();
                while (stranger.isAlive()) {
                    Thread.yield();
                }
            });
        }
    }

    private void useLock() {
        lock.lock();
        emit("Enter", task());
        pause();
        lock.unlock();
        emit("Leave", task());
    }

    private void takeBoth(Object first, Object second) {
        synchronized (first) {
            pause();
            synchronized (second) {
                emit("Both", task());
            }
        }
    }

    @Override
    protected Map<String, ?> state() {
        return Map.of("minutes", (System.currentTimeMillis() - began) / 60_000);
    }
}
