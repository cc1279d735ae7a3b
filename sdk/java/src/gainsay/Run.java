package gainsay;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of a driver: what it was given, what it has reported, and what went wrong. */
final class Run {
    /** The run in progress, which a driver's constructor joins. */
    static volatile Run current;

    final Map<?, ?> request;
    final Scheduler scheduler = new Scheduler(this::fail);
    final List<Object> events = new ArrayList<>();
    final Set<String> pauses = new TreeSet<>();
    final Set<String> pausesReached = new TreeSet<>();
    private StepDriver driver;
    /** What each enabled move does, by its JSON. */
    private final Map<String, StepDriver.Work> enabled = new LinkedHashMap<>();
    private volatile Map<String, Object> failure;
    private volatile Throwable mistake;
    private Path folder;

    Run(Map<?, ?> request) {
        this.request = request;
    }

    Map<String, Object> start(Class<? extends StepDriver> driverClass) throws Throwable {
        current = this;
        VirtualTime.reset();
        var constructor = driverClass.getDeclaredConstructor();
        constructor.setAccessible(true);
        driver = constructor.newInstance();
        driver.setup();
        return observe();
    }

    Map<String, Object> declarations() {
        return Map.of(
                "knobs", driver.knobs(),
                "weights", driver.weights(),
                "faults", faults(),
                "pauses", pauses,
                "patched", Overrides.within(driver.getClass()),
                "run", true);
    }

    boolean allows(Object move) {
        return failure == null && enabled.containsKey(JsonWriter.write(move));
    }

    Map<String, Object> step(Object move) throws Throwable {
        if (!allows(move)) {
            throw new DriverError("the move " + move + " is not enabled");
        }
        try {
            enabled.get(JsonWriter.write(move)).run();
        } catch (Throwable error) {
            fail(error);
        }
        scheduler.settle();
        return observe();
    }

    synchronized void fail(Throwable error) {
        Map<String, Object> blamed = Blame.failureOf(error).orElse(null);
        failure = failure == null ? blamed : failure;
        mistake = mistake == null && blamed == null ? error : mistake;
    }

    Path folder() throws IOException {
        if (folder == null) {
            folder = Files.createTempDirectory(Path.of(Blame.variable("TMPDIR")), "run-");
        }
        return folder;
    }

    void end() throws IOException, InterruptedException {
        scheduler.end();
        if (folder != null) {
            try (Stream<Path> paths = Files.walk(folder)) {
                paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
            }
        }
    }

    private Set<String> faults() {
        Set<String> faults = new TreeSet<>(driver.faults());
        faults.addAll(Arrays.asList(Blame.variable("GAINSAY_FAULTS").split(" ")));
        faults.remove("");
        return faults;
    }

    private Map<String, Object> observe() throws Throwable {
        if (mistake != null) {
            throw mistake;
        }
        List<Move> moves = new ArrayList<>(scheduler.moves());
        enabled.clear();
        moves.forEach(move -> enabled.put(JsonWriter.write(move), () -> scheduler.make(move)));
        for (Move own : driver.moves()) {
            moves.add(own);
            enabled.put(JsonWriter.write(own), () -> driver.step(own));
        }
        List<Strand> blocked = scheduler.blocked();
        // A fault may end a hang, but nobody can count on one.
        if (failure == null && !blocked.isEmpty() && moves.stream().map(Move::kind).allMatch(faults()::contains)) {
            var waits = blocked.stream().map(strand -> strand.getName() + " waits at " + Blame.placeOf(strand));
            failure = Map.of("kind", "deadlock", "message", waits.collect(Collectors.joining("; ")));
        }
        Map<String, Object> seen = new HashMap<>();
        seen.put("events", List.copyOf(events));
        seen.put("state", new JsonWriter.Written(JsonWriter.write(driver.state())));
        seen.put("moves", enabled.keySet().stream().map(JsonWriter.Written::new).toList());
        seen.put("blocked", blocked.stream().map(Strand::getName).toList());
        seen.put("pauses", List.copyOf(pausesReached));
        seen.put("failure", failure);
        events.clear();
        pausesReached.clear();
        return seen;
    }
}
