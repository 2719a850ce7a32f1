package dev.eda;

/** Turns envelopes into bytes and back. A bean of this type replaces the built-in one, and must be thread-safe. */
public interface EventSerializer {

    /**
     * Called on the publisher's thread, before the commit.
     *
     * @throws EventSerializationException if the envelope can't be written; the event is then refused
     */
    byte[] serialize(EventEnvelope envelope);

    /**
     * Called on a delivery thread.
     *
     * @throws EventSerializationException if the bytes aren't an envelope; they then become a dead letter
     */
    EventEnvelope deserialize(byte[] bytes);
}
