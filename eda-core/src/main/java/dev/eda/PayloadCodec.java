package dev.eda;

import java.lang.reflect.Type;

/**
 * A bean that writes the payloads of some classes in a format other than JSON. The first codec in {@code @Order} that
 * supports a published object's class writes it, and the one with an event's content type reads it. A map is always
 * JSON. A codec must be thread-safe.
 */
public interface PayloadCodec {

    /** The media type that is stored and sent with each event, such as {@code application/x-protobuf}. */
    String contentType();

    /** Whether this codec writes and reads the class. The answer is remembered. */
    boolean supports(Class<?> type);

    /** Called inside {@code publish}, with the published object itself. Throwing refuses the event. */
    byte[] encode(Object payload);

    /**
     * Called for each listener, on a delivery thread. It must not change the bytes.
     *
     * @param type a class that this codec supports, with its type arguments if it has any
     * @throws EventSerializationException to make the event a dead letter at once; any other exception is retried
     */
    Object decode(byte[] bytes, Type type);
}
