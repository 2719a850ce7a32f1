package dev.eda.webhooks.intake;

import dev.eda.EventSerializationException;
import dev.eda.codec.ContentEncodings;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Inflates bodies, and lets only so many large ones onto the heap at once that they can't fill it. A
 * large one takes its room only once it has arrived, or a few slow senders, signed or not, could keep all others out.
 */
final class BodyReader {

    /**
     * A request's body.
     *
     * @param content inflated, if it was sent as gzip
     * @param compressed the bytes as they were sent, or null if those are the content
     */
    @SuppressWarnings("ArrayRecordComponent") // Bodies can be many megabytes.
    record Bytes(byte[] content, byte @Nullable [] compressed) {}

    /** On its way to a database, a body is copied about this many times. */
    private static final int COPIES = 8;

    /** GitHub gives up after ten seconds and never retries, so the wait ends before that. */
    private static final Duration MEMORY_TIMEOUT = Duration.ofSeconds(8);

    private final int kilobytes;
    private final Semaphore room;

    BodyReader(long heapBytes) {
        kilobytes = Math.toIntExact(Math.min(Integer.MAX_VALUE, heapBytes / 2 / COPIES / 1024));
        room = new Semaphore(kilobytes, true);
    }

    /** Loads the body, and keeps its room while the work runs. The limit holds both before and after inflating. */
    Reply withBody(Incoming request, int limit, Function<Bytes, Reply> work) {
        try (SpooledBody sent = request.body().body()) {
            if (sent.size() == 0 || !declaresGzip(request.headers())) {
                return withRoom(sent.spooledBytes(), () -> work.apply(new Bytes(sent.bytes(), null)));
            }
            try (SpooledBody inflated = new SpooledBody(limit)) {
                inflate(sent, inflated);
                return withRoom(
                        sent.spooledBytes() + inflated.spooledBytes(),
                        () -> work.apply(new Bytes(inflated.bytes(), sent.bytes())));
            }
        }
    }

    private static boolean declaresGzip(HttpHeaders headers) {
        try {
            return ContentEncodings.isGzip(String.join(",", headers.getOrEmpty(HttpHeaders.CONTENT_ENCODING)));
        } catch (EventSerializationException unsupported) {
            throw new Refusal(Refusal.Code.PAYLOAD_INVALID, unsupported.getMessage() + ".");
        }
    }

    private static void inflate(SpooledBody sent, SpooledBody inflated) {
        try (InputStream gzip = new GZIPInputStream(sent.stream())) {
            byte[] chunk = new byte[8 << 10];
            for (int count; (count = gzip.read(chunk)) >= 0; ) {
                inflated.add(chunk, count);
            }
        } catch (IOException e) {
            throw new Refusal(
                    Refusal.Code.PAYLOAD_INVALID, "The content encoding is gzip, but the body isn't valid gzip.");
        }
    }

    private Reply withRoom(int bytes, Supplier<Reply> work) {
        if (bytes == 0) {
            return work.get();
        }
        int needed = Math.min(kilobytes, bytes / 1024);
        reserve(needed);
        try {
            return work.get();
        } finally {
            room.release(needed);
        }
    }

    private void reserve(int needed) {
        try {
            if (room.tryAcquire(needed, MEMORY_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Refusal(Refusal.Code.BUSY, "Too many large deliveries are in progress. Try again.");
    }
}
