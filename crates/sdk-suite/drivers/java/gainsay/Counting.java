import gainsay.ThreadDriver;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

final class Counting extends ThreadDriver {
    private final Counter counter = new Counter(constant("Limit"));

    @Override
    protected Map<String, List<?>> knobs() {
        return Map.of("amount", List.of(1, 2));
    }

    @Override
    protected void setup() {
        for (String client : this.<List<String>>constant("Clients")) {
            spawn(client, () -> add(client));
        }
    }

    private void add(String client) throws InterruptedException {
        System.out.println("{ noise");
        switch (client) {
            case "stuck" -> new CountDownLatch(1).await();
            case "sleepy" -> Thread.sleep(3_600_000);
            case "clumsy" -> throw new IllegalStateException("a slip");
            default -> {}
        }
        int seen = counter.load();
        emit("Read", client);
        pause();
        counter.store(seen + this.<Integer>knob("amount"));
        emit("Write", client);
    }

    @Override
    protected Map<String, ?> state() {
        return Map.of("count", counter.load());
    }
}
