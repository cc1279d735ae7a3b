package gainsay;

import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Java values as the JSON that gainsay matches against a model's values, in an order that no hash affects. */
final class JsonWriter {
    /** JSON that was written earlier, and so no longer changes with its value. */
    record Written(String text) {}

    private JsonWriter() {}

    static String write(Object value) {
        if (value == null || value instanceof Boolean || value instanceof Number) {
            return String.valueOf(value);
        } else if (value instanceof Written written) {
            return written.text();
        } else if (value instanceof CharSequence || value instanceof Character) {
            return quoted(value.toString());
        } else if (value instanceof Enum<?> constant) {
            return quoted(constant.name());
        } else if (value instanceof Move move) {
            return write(move.parts());
        } else if (value instanceof Collection<?> items) {
            Stream<String> written = items.stream().map(JsonWriter::write);
            return joined("[", items instanceof Set ? written.sorted() : written, "]");
        } else if (value.getClass().isArray()) {
            return write(IntStream.range(0, Array.getLength(value)).mapToObj(at -> Array.get(value, at)).toList());
        } else if (value instanceof Map<?, ?> map) {
            return writeMap(map);
        } else if (value instanceof Record) {
            return writeMap(componentsOf(value));
        }
        throw new DriverError("cannot report a " + value.getClass().getName()
                + " to gainsay; use strings, integers, booleans, enums, collections, maps and records");
    }

    private static String writeMap(Map<?, ?> map) {
        if (map.keySet().stream().allMatch(String.class::isInstance)) {
            var fields = map.entrySet().stream().map(field -> write(field.getKey()) + ":" + write(field.getValue()));
            return joined("{", fields.sorted(), "}");
        }
        var pairs = map.entrySet().stream().map(pair -> write(List.of(pair.getKey(), pair.getValue())));
        return joined("{\"#map\":[", pairs.sorted(), "]}");
    }

    private static Map<String, Object> componentsOf(Object record) {
        Map<String, Object> components = new HashMap<>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            try {
                var accessor = component.getAccessor();
                accessor.setAccessible(true);
                components.put(component.getName(), accessor.invoke(record));
            } catch (ReflectiveOperationException error) {
                throw new DriverError("cannot read " + component + ": " + error);
            }
        }
        return components;
    }

    private static String joined(String opening, Stream<String> parts, String closing) {
        return parts.collect(Collectors.joining(",", opening, closing));
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char unit : text.toCharArray()) {
            if (unit < ' ') {
                json.append(String.format("\\u%04x", (int) unit));
            } else {
                json.append(unit == '"' || unit == '\\' ? "\\" : "").append(unit);
            }
        }
        return json.append('"').toString();
    }
}
