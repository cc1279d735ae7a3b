package gainsay;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One channel from each node to each node; the schedule decides what arrives, when, and what is lost. A driver offers
 * {@link #moves}, and passes those moves to {@link #step}.
 *
 * @param <M> the type of a message
 */
public final class Network<M> {
    /** Cut affects one link, until Heal; Partition one node, until Rejoin. Each is named as its move is. */
    public enum Fault {
        Drop,
        Duplicate,
        Cut,
        Partition
    }

    private static final Set<String> KINDS =
            Set.of("Deliver", "Drop", "Duplicate", "Cut", "Heal", "Partition", "Rejoin");

    private record Link(Object from, Object to) {}

    private final List<Object> nodes;
    private final Map<Link, List<M>> channels = new LinkedHashMap<>();
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private final Set<Link> cut = new HashSet<>();
    private final Set<Object> isolated = new HashSet<>();
    private boolean isFifo = true;

    /** Each channel delivers in order, and nothing fails. */
    public Network(Collection<?> nodes) {
        this.nodes = List.copyOf(nodes);
        nodes.forEach(from -> nodes.forEach(to -> channels.put(new Link(from, to), new ArrayList<>())));
    }

    /** Any message may come next. Moves gain a third argument, its position in the channel. */
    public Network<M> unordered() {
        isFifo = false;
        return this;
    }

    public Network<M> withFaults(Fault... offered) {
        faults.addAll(List.of(offered));
        return this;
    }

    /** The message is lost if the two are not connected. */
    public void send(Object from, Object to, M message) {
        List<M> channel = channel(from, to);
        if (connected(from, to)) {
            channel.add(message);
        }
    }

    /** Oldest first. */
    public List<M> inFlight(Object from, Object to) {
        return List.copyOf(channel(from, to));
    }

    public boolean connected(Object one, Object other) {
        boolean isCut = cut.contains(new Link(one, other)) || cut.contains(new Link(other, one));
        return one.equals(other) || !(isCut || isolated.contains(one) || isolated.contains(other));
    }

    /** Loses everything on its way to or from a node, as when it crashes. */
    public void clear(Object node) {
        for (Object other : nodes) {
            channel(node, other).clear();
            channel(other, node).clear();
        }
    }

    public boolean handles(Move move) {
        return KINDS.contains(move.kind());
    }

    /** A new list, to which a driver may add. */
    public List<Move> moves() {
        List<String> kinds = new ArrayList<>(List.of("Deliver"));
        Stream.of(Fault.Drop, Fault.Duplicate).filter(faults::contains).map(Fault::name).forEach(kinds::add);
        List<Move> moves = new ArrayList<>();
        channels.forEach((link, channel) -> {
            for (int index = 0; index < (isFifo ? Math.min(1, channel.size()) : channel.size()); index++) {
                for (String kind : kinds) {
                    moves.add(isFifo ? Move.of(kind, link.from, link.to) : Move.of(kind, link.from, link.to, index));
                }
            }
        });
        for (Link link : channels.keySet()) {
            if (faults.contains(Fault.Cut) && nodes.indexOf(link.from) < nodes.indexOf(link.to)) {
                moves.add(Move.of(cut.contains(link) ? "Heal" : "Cut", link.from, link.to));
            }
        }
        if (faults.contains(Fault.Partition)) {
            nodes.forEach(node -> moves.add(Move.of(isolated.contains(node) ? "Rejoin" : "Partition", node)));
        }
        return moves;
    }

    /** Returns the message that was delivered, dropped or duplicated. */
    public Optional<M> step(Move move) {
        switch (move.kind()) {
            case "Partition" -> isolated.add(move.argument(0));
            case "Rejoin" -> isolated.remove(move.<Object>argument(0));
            case "Cut" -> cut.add(new Link(move.argument(0), move.argument(1)));
            case "Heal" -> cut.remove(new Link(move.argument(0), move.argument(1)));
            case "Deliver", "Drop", "Duplicate" -> {
                List<M> channel = channel(move.argument(0), move.argument(1));
                int index = isFifo ? 0 : move.<Integer>argument(2);
                if (move.kind().equals("Duplicate")) {
                    channel.add(index, channel.get(index));
                    return Optional.of(channel.get(index));
                }
                return Optional.of(channel.remove(index));
            }
            default -> throw new DriverError(move.kind() + " is no move of a network");
        }
        channels.forEach((link, channel) -> channel.removeIf(lost -> !connected(link.from, link.to)));
        return Optional.empty();
    }

    private List<M> channel(Object from, Object to) {
        List<M> channel = channels.get(new Link(from, to));
        if (channel == null) {
            throw new DriverError("the network has no channel from " + from + " to " + to + "; its nodes are " + nodes);
        }
        return channel;
    }
}
