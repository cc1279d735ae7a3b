package gainsay;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A choice that the scheduler or environment has. Its first argument is the task, node or channel that moves. */
public record Move(String kind, List<Object> arguments) {
    public static Move of(String kind, Object... arguments) {
        return new Move(kind, Arrays.asList(arguments));
    }

    /** The arguments count from 0. */
    @SuppressWarnings("unchecked")
    public <T> T argument(int index) {
        return (T) arguments.get(index);
    }

    List<Object> parts() {
        List<Object> parts = new ArrayList<>(arguments);
        parts.add(0, kind);
        return parts;
    }
}
