package dev.eda.webhooks.intake;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;

/** A body that has been read to its end. A small one is on the heap, and a large one waits in a temporary file. */
final class SpooledBody implements AutoCloseable {

    /** Bodies up to this size never wait: the number of request threads bounds them. */
    private static final int SMALL = 32 << 10;

    private final byte[] start;
    private @Nullable FileChannel file;
    private int spooledBytes;

    private SpooledBody(byte[] start) {
        this.start = start;
    }

    /**
     * Reads the stream, and refuses it as soon as it passes the limit.
     *
     * @param declared the length that the sender has named, which is within the limit, or -1
     */
    static SpooledBody read(InputStream stream, long declared, int limit) throws IOException {
        int small = Math.toIntExact(Math.min(SMALL, declared >= 0 ? declared : limit));
        SpooledBody body = new SpooledBody(stream.readNBytes(small + 1));
        try {
            if (body.start.length > small) {
                byte[] chunk = Arrays.copyOf(body.start, SMALL + 1);
                for (int count = body.start.length; count >= 0; count = stream.read(chunk)) {
                    checkSize((long) body.spooledBytes + count, limit);
                    body.spool(chunk, count);
                }
            }
            return body;
        } catch (IOException | RuntimeException e) {
            body.close();
            throw e;
        }
    }

    static void checkSize(long size, int limit) {
        if (size > limit) {
            throw new Refusal(Refusal.Code.PAYLOAD_TOO_LARGE, "The body is larger than " + limit + " bytes.");
        }
    }

    /** Only this user can read the file. Its failures are unchecked, since they aren't the sender's fault. */
    private void spool(byte[] chunk, int count) {
        try {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("eda-webhook", null), READ, WRITE, DELETE_ON_CLOSE);
            }
            Channels.newOutputStream(file).write(chunk, 0, count);
            spooledBytes += count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isEmpty() {
        return start.length == 0;
    }

    /** How many more bytes are on the heap once {@link #bytes} has been called. */
    int spooledBytes() {
        return spooledBytes;
    }

    /** Reads from the start. Closing the stream leaves the file open. */
    InputStream stream() throws IOException {
        return file == null
                ? new ByteArrayInputStream(start)
                : StreamUtils.nonClosing(Channels.newInputStream(file.position(0)));
    }

    byte[] bytes() {
        try {
            // This reads in pieces. Reading it at once would leave this thread a native buffer of the same size for
            // good.
            return file == null ? start : stream().readNBytes(spooledBytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
