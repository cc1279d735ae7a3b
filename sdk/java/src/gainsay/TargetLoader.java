package gainsay;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/**
 * Loads the driver and the target, with their calls to the clock sent to {@link VirtualTime}.
 *
 * <p>Those calls are static, so it is enough to name another class in the constant pool (JVM specification, 4.4). No
 * instruction changes.
 */
final class TargetLoader extends URLClassLoader {
    private static final Set<String> REDIRECTED = Set.of(
            "java/lang/System.currentTimeMillis()J",
            "java/lang/System.nanoTime()J",
            "java/lang/Thread.sleep(J)V",
            "java/time/Instant.now()Ljava/time/Instant;");
    private static final int COUNT_OFFSET = 8;
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD = 10;
    /** The bytes that follow each tag. A UTF-8 entry has its text as well. */
    private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    static {
        registerAsParallelCapable();
    }

    TargetLoader() throws MalformedURLException {
        super(new URL[0], getPlatformClassLoader());
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            addURL(new File(entry).toURI().toURL());
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.startsWith("gainsay.")) {
            return Class.forName(name);
        }
        try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] code = redirected(file.readAllBytes());
            return defineClass(name, code, 0, code.length);
        } catch (IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }

    private static byte[] redirected(byte[] code) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(code);
        int count = file.getChar(COUNT_OFFSET);
        int[] offsets = new int[count];
        int end = COUNT_OFFSET + 2;
        for (int index = 1; index < count; index++) {
            int tag = code[end];
            offsets[index] = end;
            end += 1 + SIZES[tag] + (tag == UTF8 ? file.getChar(end + 1) : 0);
            index += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        for (int offset : offsets) {
            if (offset > 0 && code[offset] == METHOD) {
                int owner = offsets[file.getChar(offset + 1)];
                int signature = offsets[file.getChar(offset + 3)];
                String method = text(file, offsets, owner + 1) + "." + text(file, offsets, signature + 1)
                        + text(file, offsets, signature + 3);
                if (REDIRECTED.contains(method)) {
                    file.putChar(offset + 1, (char) (count + 1));
                }
            }
        }
        file.putChar(COUNT_OFFSET, (char) (count + 2));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream output = new DataOutputStream(bytes);
        output.write(code, 0, end);
        output.writeByte(UTF8);
        output.writeUTF("gainsay/VirtualTime");
        output.writeByte(CLASS);
        output.writeShort(count);
        output.write(code, end, code.length - end);
        return bytes.toByteArray();
    }

    /** The UTF-8 entry whose index stands at {@code reference}. */
    private static String text(ByteBuffer file, int[] offsets, int reference) {
        int offset = offsets[file.getChar(reference)];
        return new String(file.array(), offset + 3, file.getChar(offset + 1), StandardCharsets.UTF_8);
    }
}
