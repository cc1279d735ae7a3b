package gainsay;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Records what running code does, one JSON line for each step, for {@code gainsay tla validate}. It needs no driver.
 * Log a step while still holding the lock that makes it atomic.
 */
public final class TraceLog implements Closeable {
    private final Writer file;

    public TraceLog(Path path) throws IOException {
        file = Files.newBufferedWriter(path);
    }

    /** The state before the first step. */
    public void start(Map<String, ?> state) {
        write(Map.of("events", List.of(), "state", state));
    }

    /** The spec's action has happened, and left these variables so. Any of them may be left out. */
    public void log(String action, List<?> arguments, Map<String, ?> state) {
        write(Map.of("action", action, "args", arguments, "state", state));
    }

    @Override
    public synchronized void close() throws IOException {
        file.close();
    }

    private synchronized void write(Map<String, ?> record) {
        try {
            file.append(JsonWriter.write(record)).append('\n').flush();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
