package gainsay;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads gainsay's requests, which are valid JSON. The JDK has no parser, and the SDK must bring no jar. */
final class JsonReader {
    private final String text;
    private int at;

    private JsonReader(String text) {
        this.text = text;
    }

    /** Lists, maps, strings, booleans, and the smallest of Integer, Long and Double that fits. */
    static Object read(String text) {
        return new JsonReader(text).value();
    }

    private Object value() {
        if (skip('"')) {
            return restOfString();
        } else if (skip('[')) {
            List<Object> items = new ArrayList<>();
            for (; !skip(']'); skip(',')) {
                items.add(value());
            }
            return items;
        } else if (skip('{')) {
            Map<String, Object> fields = new LinkedHashMap<>();
            for (; !skip('}'); skip(',')) {
                String name = (String) value();
                skip(':');
                fields.put(name, value());
            }
            return fields;
        }
        int start = at;
        while (at < text.length() && ",]} ".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return word(text.substring(start, at));
    }

    private static Object word(String word) {
        if (word.equals("null")) {
            return null;
        } else if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        try {
            long whole = Long.parseLong(word);
            return whole == (int) whole ? (Object) (int) whole : (Object) whole;
        } catch (NumberFormatException isNotWhole) {
            return Double.valueOf(word);
        }
    }

    private String restOfString() {
        StringBuilder string = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next != '\\') {
                string.append(next);
            } else if (text.charAt(at) == 'u') {
                string.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
                at += 5;
            } else {
                string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
        }
        return string.toString();
    }

    private boolean skip(char expected) {
        while (Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        boolean isThere = text.charAt(at) == expected;
        at += isThere ? 1 : 0;
        return isThere;
    }
}
