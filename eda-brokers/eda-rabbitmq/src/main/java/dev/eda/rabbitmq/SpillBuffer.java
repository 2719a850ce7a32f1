package dev.eda.rabbitmq;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A queue of message bodies. RabbitMQ limits what it sends ahead by number and not by size, so those beyond a budget
 * wait in temporary files, which only this process can read and which go when it does.
 */
final class SpillBuffer implements AutoCloseable {

    /** What the buffers of one receiver keep in memory between them. */
    private static final long BUDGET_BYTES =
            Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 32);

    /** Bodies up to this size always stay in memory, since a whole prefetch of them is only 2 MB. */
    private static final int SMALL_BYTES = 2_000;

    /** A file is deleted only once all of it has been read, so its size is limited in case the backlog never ends. */
    private static final int FILE_BYTES = 64 << 20;

    private record Spilled(FileChannel file, long offset, int length) {}

    /** Each is a {@code byte[]} or a {@link Spilled}. */
    private final Deque<Object> queue = new ArrayDeque<>();

    private final Deque<FileChannel> files = new ArrayDeque<>();
    private final AtomicLong inMemory;

    /** The buffers that share a budget count their bytes together. */
    SpillBuffer(AtomicLong inMemory) {
        this.inMemory = inMemory;
    }

    void add(byte[] body) throws IOException {
        if (body.length <= SMALL_BYTES || inMemory.get() + body.length <= BUDGET_BYTES) {
            inMemory.addAndGet(body.length);
            queue.add(body);
            return;
        }
        if (files.isEmpty() || files.getLast().size() >= FILE_BYTES) {
            files.add(FileChannel.open(
                    Files.createTempFile("eda-rabbitmq-", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE));
        }
        FileChannel file = files.getLast();
        long offset = file.size();
        Channels.newOutputStream(file.position(offset)).write(body);
        queue.add(new Spilled(file, offset, body.length));
    }

    byte[] remove() throws IOException {
        Object next = queue.remove();
        if (next instanceof byte[] body) {
            inMemory.addAndGet(-body.length);
            return body;
        }
        Spilled spilled = (Spilled) next;
        byte[] body = Channels.newInputStream(spilled.file().position(spilled.offset()))
                .readNBytes(spilled.length());
        if (spilled.offset() + spilled.length() == spilled.file().size()) {
            files.remove().close();
        }
        return body;
    }

    @Override
    public void close() throws IOException {
        while (!queue.isEmpty()) {
            if (queue.remove() instanceof byte[] body) {
                inMemory.addAndGet(-body.length);
            }
        }
        while (!files.isEmpty()) {
            files.remove().close();
        }
    }
}
