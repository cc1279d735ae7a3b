package gainsay;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Drives code that is already made of steps. Every run gets a new instance. */
public abstract class StepDriver {
    /** Code that may throw anything. */
    @FunctionalInterface
    public interface Work {
        void run() throws Exception;
    }

    final Run run = Run.current;
    /** Seeded for this run. */
    protected final Random random = new Random(((Number) run.request.get("seed")).longValue());

    protected StepDriver() {}

    /** Creates the objects under test. */
    protected abstract void setup() throws Exception;

    /** The spec's variables as they stand in the real code. Leave out those that cannot be seen. */
    protected abstract Map<String, ?> state() throws Exception;

    /** The driver's own moves that are enabled now. */
    protected List<Move> moves() {
        return List.of();
    }

    /** Makes one of the driver's own moves. */
    protected void step(Move move) throws Exception {
        throw new DriverError("moves() offers " + move.kind() + ", so the driver needs a step() method");
    }

    /** Settings for gainsay to vary, the usual value first. */
    protected Map<String, List<?>> knobs() {
        return Map.of();
    }

    /** How likely each kind of move is, against 1. */
    protected Map<String, Double> weights() {
        return Map.of();
    }

    /** Which of the driver's own kinds of move are faults. */
    protected Set<String> faults() {
        return Set.of();
    }

    /** A constant of Spec.cfg: an Integer, Boolean, String (for a model value too), List (for a set too) or Map. */
    @SuppressWarnings("unchecked")
    protected final <T> T constant(String name) {
        Object value = ((Map<?, ?>) run.request.get("constants")).get(name);
        if (value == null) {
            throw new DriverError("there is no constant " + name);
        }
        return (T) value;
    }

    /** This run's value of a knob, as the driver declared it. */
    @SuppressWarnings("unchecked")
    protected final <T> T knob(String name) {
        List<?> values = knobs().getOrDefault(name, List.of());
        Object given = ((Map<?, ?>) run.request.get("knobs")).get(name);
        for (Object value : values) {
            if (given == null || JsonWriter.write(given).equals(JsonWriter.write(value))) {
                return (T) value;
            }
        }
        throw new DriverError("knobs() does not declare " + name + (given == null ? "" : " = " + given));
    }

    /** An empty folder for this run: the only place where a driver can write. */
    protected final Path folder() throws IOException {
        return run.folder();
    }

    /** Says that the spec's action has just happened. An argument that is null or left out matches anything. */
    protected final void emit(String action, Object... arguments) {
        awaitTurn();
        run.events.add(new JsonWriter.Written(JsonWriter.write(Map.of("action", action, "args", arguments))));
    }

    final void awaitTurn() {
        if (Thread.currentThread() instanceof Strand strand) {
            strand.awaitTurn();
        } else if (!run.scheduler.isController()) {
            var error = new DriverError("the schedule does not control this thread; give the target executor(name)");
            // An executor would swallow what is thrown.
            run.fail(error);
            throw error;
        }
    }
}
