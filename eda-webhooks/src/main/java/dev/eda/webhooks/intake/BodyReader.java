package dev.eda.webhooks.intake;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;

/**
 * Reads bodies up to their limit, and lets only so many large ones onto the heap at once that they can't fill it. A
 * large one takes its room only once it has arrived, or a few slow senders, signed or not, could keep all others out.
 */
final class BodyReader {

    /** Bodies up to this size never wait: the number of request threads bounds them. */
    private static final int SMALL = 32 << 10;

    /** On its way to a database, a body is copied about this many times. */
    private static final int COPIES = 8;

    /** Within the ten seconds after which GitHub gives up, and it doesn't try again. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private final int kilobytes;
    private final Semaphore room;

    BodyReader(long heapBytes) {
        kilobytes = Math.toIntExact(Math.min(Integer.MAX_VALUE, heapBytes / 2 / COPIES / 1024));
        room = new Semaphore(kilobytes, true);
    }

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
        try (Spool spool = new Spool()) {
            spool.append(start, start.length);
            byte[] chunk = new byte[SMALL];
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                if (spool.size() + count > limit) {
                    throw tooLarge(limit);
                }
                spool.append(chunk, count);
            }
            int needed = Math.min(kilobytes, spool.size() / 1024);
            reserve(needed);
            try {
                return work.apply(spool.read());
            } finally {
                room.release(needed);
            }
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
