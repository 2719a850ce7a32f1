package dev.eda.webhooks.intake;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.springframework.util.StreamUtils;

/** A temporary file that only this user can read. Its failures are unchecked, since they aren't the sender's fault. */
final class Spool implements AutoCloseable {

    private final FileChannel file;
    private int size;

    Spool() {
        try {
            file = FileChannel.open(
                    Files.createTempFile("eda-webhook", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int size() {
        return size;
    }

    void append(byte[] bytes, int count) {
        try {
            Channels.newOutputStream(file).write(bytes, 0, count);
            size += count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads from the start. Closing the stream leaves the file open. */
    InputStream stream() {
        try {
            return StreamUtils.nonClosing(Channels.newInputStream(file.position(0)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] read() {
        try {
            // In pieces: reading it at once would leave this thread a native buffer of the same size for good.
            return stream().readNBytes(size);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
