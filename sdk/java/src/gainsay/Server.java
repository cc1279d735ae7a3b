package gainsay;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Serves the class named {@code Driver} to gainsay. */
public final class Server {
    private final Class<? extends StepDriver> driverClass;
    private Run run;

    private Server(Class<? extends StepDriver> driverClass) {
        this.driverClass = driverClass;
    }

    /** The one argument, which is optional, names another class. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        ClassLoader loader = new TargetLoader();
        Thread.currentThread().setContextClassLoader(loader);
        String name = arguments.length > 0 ? arguments[0] : "Driver";
        Server server = new Server(loader.loadClass(name).asSubclass(StepDriver.class));
        Path output = Path.of(Blame.variable("GAINSAY_REPLIES"));
        try (BufferedReader requests = Files.newBufferedReader(Path.of(Blame.variable("GAINSAY_REQUESTS")));
                Writer replies = Files.newBufferedWriter(output, StandardOpenOption.WRITE)) {
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                replies.append(server.reply(line)).append('\n').flush();
            }
        }
    }

    private String reply(String line) {
        try {
            return JsonWriter.write(answer((Map<?, ?>) JsonReader.read(line)));
        } catch (Throwable error) {
            return JsonWriter.write(Map.of("error", Blame.describe(error)));
        }
    }

    private Object answer(Map<?, ?> request) throws Throwable {
        if (request.get("op").equals("step")) {
            return run.step(request.get("move"));
        }
        boolean isFirst = run == null;
        if (!isFirst) {
            run.end();
        }
        run = new Run(request);
        Map<String, Object> first = run.start(driverClass);
        if (request.get("moves") instanceof List<?> moves) {
            List<Object> replies = new ArrayList<>(List.of(first));
            for (Object move : moves) {
                if (run.allows(move)) {
                    replies.add(run.step(move));
                }
            }
            return Map.of("replies", replies);
        }
        if (isFirst) {
            first.put("declares", run.declarations());
        }
        return first;
    }
}
