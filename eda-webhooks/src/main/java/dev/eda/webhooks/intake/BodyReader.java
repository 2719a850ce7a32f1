package dev.eda.webhooks.intake;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StreamUtils;

/** Reads bodies up to their limit, and only so many large ones at once that they can't fill the heap. */
final class BodyReader {

    /** Bodies up to this size never wait: the number of request threads bounds them. */
    private static final int SMALL = 32 << 10;

    /** On its way to a database, a body is copied about this many times. */
    private static final int COPIES = 8;

    /** Within the ten seconds after which GitHub gives up, and it doesn't try again. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private final int kilobytes =
            Math.toIntExact(Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 2 / COPIES / 1024));
    private final Semaphore room = new Semaphore(kilobytes, true);

    /** Reads the body, and keeps its room while the work runs. */
    Reply withBody(Incoming request, int limit, Function<byte[], Reply> work) throws IOException {
        long declared = declaredLength(request.headers());
        if (declared > limit) {
            throw tooLarge(limit);
        }
        InputStream stream = request.body().getInputStream();
        byte[] start =
                stream.readNBytes((declared >= 0 && declared <= SMALL ? (int) declared : Math.min(SMALL, limit)) + 1);
        if (start.length > limit) {
            throw tooLarge(limit);
        }
        if (start.length <= (declared >= 0 ? Math.min(declared, SMALL) : SMALL)) {
            return work.apply(start);
        }
        // All at once, since readers that each held some room and waited for more would deadlock.
        int needed = Math.min(kilobytes, (declared >= start.length ? (int) declared : limit) >> 10);
        reserve(needed);
        try {
            byte[] body = new SequenceInputStream(new ByteArrayInputStream(start), StreamUtils.nonClosing(stream))
                    .readNBytes(limit + 1);
            if (body.length > limit) {
                throw tooLarge(limit);
            }
            return work.apply(body);
        } finally {
            room.release(needed);
        }
    }

    private static long declaredLength(HttpHeaders headers) {
        try {
            return headers.getContentLength();
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private void reserve(int needed) {
        try {
            if (room.tryAcquire(needed, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Refusal(Refusal.Code.BUSY, "Too many large deliveries are in progress. Try again.");
    }

    private static Refusal tooLarge(int limit) {
        return new Refusal(Refusal.Code.PAYLOAD_TOO_LARGE, "The body is larger than " + limit + " bytes.");
    }
}
