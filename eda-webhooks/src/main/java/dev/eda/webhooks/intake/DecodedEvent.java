package dev.eda.webhooks.intake;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A body that has been read to its end. A small one is on the heap, and a large one waits in a temporary file. */
final class DecodedEvent implements AutoCloseable {

    /** Bodies up to this size never wait: the number of request threads bounds them. */
    private static final int SMALL = 32 << 10;

    private final byte[] start;
    private final @Nullable Spool spool;

    private DecodedEvent(byte[] start, @Nullable Spool spool) {
        this.start = start;
        this.spool = spool;
    }

    /**
     * Reads the stream, and refuses it as soon as it passes the limit.
     *
     * @param declared the length that the sender has named, which is within the limit, or -1
     */
    static DecodedEvent read(InputStream stream, long declared, int limit) throws IOException {
        int small = Math.toIntExact(Math.min(SMALL, declared >= 0 ? declared : limit));
        byte[] start = stream.readNBytes(small + 1);
        checkSize(start.length, limit);
        if (start.length <= small) {
            return new DecodedEvent(start, null);
        }
        Spool spool = new Spool();
        try {
            spool.append(start, start.length);
            byte[] chunk = new byte[SMALL];
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                checkSize((long) spool.size() + count, limit);
                spool.append(chunk, count);
            }
            return new DecodedEvent(start, spool);
        } catch (IOException | RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    static void checkSize(long size, int limit) {
        if (size > limit) {
            throw new Refusal(Refusal.Code.PAYLOAD_TOO_LARGE, "The body is larger than " + limit + " bytes.");
        }
    }

    boolean isEmpty() {
        return start.length == 0;
    }

    /** How many more bytes are on the heap once {@link #bytes} has been called. */
    int spooledBytes() {
        return spool == null ? 0 : spool.size();
    }

    InputStream stream() {
        return spool == null ? new ByteArrayInputStream(start) : spool.stream();
    }

    byte[] bytes() {
        return spool == null ? start : spool.read();
    }

    @Override
    public void close() {
        if (spool != null) {
            spool.close();
        }
    }
}
