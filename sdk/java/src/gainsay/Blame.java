package gainsay;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells an exception of the target, which is a failure, from one of the driver, which is an error. */
final class Blame {
    private static final Path ROOT = Path.of(variable("GAINSAY_ROOT"));
    private static final Path MODEL = Path.of(variable("GAINSAY_MODEL"));
    /** The folders that hold the target's source, by package. */
    private static final String[] SOURCE_PATH = variable("GAINSAY_SOURCE_PATH").split(":");

    private Blame() {}

    static String variable(String name) {
        return System.getenv().getOrDefault(name, "");
    }

    /** The protocol's {@code failure}, if the innermost frame in the repository is the target's. */
    static Optional<Map<String, Object>> failureOf(Throwable error) {
        StackTraceElement[] frames = error.getStackTrace();
        return innermost(frames).filter(frame -> !(error instanceof DriverError) && !sourceOf(frame).startsWith(MODEL))
                .map(frame -> Map.of(
                        "kind", error.getClass().getSimpleName(),
                        "message", String.valueOf(error.getMessage()),
                        "file", ROOT.relativize(sourceOf(frame)).toString(),
                        "line", Math.max(frame.getLineNumber(), 1)));
    }

    /** The innermost line of the repository at which the thread stands. */
    static String placeOf(Thread thread) {
        var frame = innermost(thread.getStackTrace());
        return frame.map(found -> ROOT.relativize(sourceOf(found)) + ":" + found.getLineNumber()).orElse("its start");
    }

    /** A stack trace without the SDK's own frames. */
    static String describe(Throwable error) {
        var frames = Arrays.stream(error.getStackTrace()).filter(frame -> !frame.getClassName().startsWith("gainsay."));
        String cause = error.getCause() == null ? "" : "\ncaused by " + describe(error.getCause());
        return error + frames.limit(20).map(frame -> "\n    at " + frame).collect(Collectors.joining()) + cause;
    }

    private static Optional<StackTraceElement> innermost(StackTraceElement[] frames) {
        return Arrays.stream(frames).filter(frame -> sourceOf(frame) != null).findFirst();
    }

    /** Null for the code of a library. */
    private static Path sourceOf(StackTraceElement frame) {
        String folder = frame.getClassName().substring(0, frame.getClassName().lastIndexOf('.') + 1).replace('.', '/');
        Stream<Path> roots = Stream.concat(Stream.of(MODEL), Arrays.stream(SOURCE_PATH).map(Path::of));
        Stream<Path> files = roots.map(root -> root.resolve(folder + frame.getFileName()));
        return files.filter(Files::exists).findFirst().orElse(null);
    }
}
