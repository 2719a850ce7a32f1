package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Joins JSON that is already written, so that a large part needn't be parsed or turned into text again. */
public final class JsonObjects {

    private JsonObjects() {}

    /** Adds a field to an object that has at least one, and ends in its brace. The name must need no escaping. */
    public static byte[] withField(byte[] object, String name, byte[] value) {
        byte[] label = (",\"" + name + "\":").getBytes(UTF_8);
        return ByteBuffer.allocate(object.length + label.length + value.length)
                .put(object, 0, object.length - 1)
                .put(label)
                .put(value)
                .put((byte) '}')
                .array();
    }
}
