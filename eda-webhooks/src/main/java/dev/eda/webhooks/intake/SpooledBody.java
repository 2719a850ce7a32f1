package dev.eda.webhooks.intake;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;

/** A body that is collected piece by piece. A small one is on the heap, and a large one waits in a temporary file. */
final class SpooledBody implements AutoCloseable {

    /** Bodies up to this size never wait: the number of requests in progress bounds them. */
    private static final int SMALL = 32 << 10;

    private final int limit;
    private final ByteArrayOutputStream start = new ByteArrayOutputStream(0);
    private @Nullable FileChannel file;
    private int size;

    SpooledBody(int limit) {
        this.limit = limit;
    }

    /** Refuses the body as soon as it passes the limit. */
    void add(byte[] chunk, int count) {
        checkSize((long) size + count);
        size += count;
        if (size <= SMALL) {
            start.write(chunk, 0, count);
        } else {
            spool(chunk, count);
        }
    }

    void checkSize(long bytes) {
        if (bytes > limit) {
            throw new Refusal(Refusal.Code.PAYLOAD_TOO_LARGE, "The body is larger than " + limit + " bytes.");
        }
    }

    /** Only this user can read the file. Its failures are unchecked, since they aren't the sender's fault. */
    private void spool(byte[] chunk, int count) {
        try {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("eda-webhook", null), READ, WRITE, DELETE_ON_CLOSE);
                start.writeTo(Channels.newOutputStream(file));
            }
            Channels.newOutputStream(file).write(chunk, 0, count);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int size() {
        return size;
    }

    /** How many more bytes are on the heap once {@link #bytes} has been called. */
    int spooledBytes() {
        return file == null ? 0 : size;
    }

    /** Reads from the start. Closing the stream leaves the file open. */
    InputStream stream() throws IOException {
        return file == null
                ? new ByteArrayInputStream(start.toByteArray())
                : StreamUtils.nonClosing(Channels.newInputStream(file.position(0)));
    }

    byte[] bytes() {
        try {
            // Reading the file at once would leave this thread a native buffer of the same size for good.
            return file == null ? start.toByteArray() : stream().readNBytes(size);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LogFactory.getLog(SpooledBody.class).debug("A temporary file didn't close cleanly", e);
        }
    }
}
