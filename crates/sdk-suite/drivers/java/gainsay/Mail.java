import gainsay.Move;
import gainsay.Network;
import gainsay.StepDriver;
import gainsay.Timers;
import gainsay.TraceLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

final class Mail extends StepDriver {
    private final List<Object> nodes = constant("Nodes");
    private final Object from = nodes.get(0);
    private final Object to = nodes.get(1);
    private final Network<Integer> network = new Network<Integer>(nodes).withFaults(Network.Fault.values());
    private final Timers timers = this.<Boolean>constant("Drift") ? new Timers().drifting() : new Timers();
    private TraceLog trace;

    @Override
    protected Map<String, Double> weights() {
        return Map.of("Drop", 0.5);
    }

    @Override
    protected Set<String> faults() {
        return Set.of("Crash");
    }

    @Override
    protected void setup() throws IOException {
        if (!this.<Boolean>constant("Fifo")) {
            network.unordered();
        }
        network.send(from, to, 1);
        network.send(from, to, 2);
        timers.set("slow", Duration.ofSeconds(2));
        timers.set("fast", Duration.ofSeconds(1));
        trace = new TraceLog(Path.of(System.getenv().getOrDefault("TRACE", folder() + "/unread.ndjson")));
        trace.start(state());
    }

    @Override
    protected Map<String, ?> state() {
        return Map.of("flight", network.inFlight(from, to), "now", timers.now().toSeconds(), "echo", constant("Echo"));
    }

    @Override
    protected List<Move> moves() {
        List<Move> moves = network.moves();
        moves.addAll(timers.moves());
        moves.addAll(List.of(Move.of("Send"), Move.of("Crash")));
        return moves;
    }

    @Override
    protected void step(Move move) {
        switch (move.kind()) {
            case "Timeout" -> timers.fire(move.argument(0));
            case "Send" -> network.send(from, to, 3);
            case "Crash" -> {
                network.clear(to);
                timers.cancel("slow");
            }
            default -> network.step(move).ifPresent(message -> emit(move.kind(), message));
        }
        trace.log(move.kind(), move.arguments(), state());
    }
}
