package dev.eda.webhooks.intake;

import dev.eda.workers.Stopwatch;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamSource;

/**
 * A request's body on its way in. The server adds each piece as it comes, so that no thread waits for a slow sender.
 * It ends once, either whole or with a failure that the {@link Intake} turns into the reply. Thread-safe.
 */
public final class Upload {

    /** The deadline is for each part of this size, so that a large body has more time than a small one. */
    static final int PART_BYTES = 16 << 10;

    private final SpooledBody body;
    private final Stopwatch sincePart;
    private final CompletableFuture<Upload> ended = new CompletableFuture<>();
    private boolean over;
    private @Nullable RuntimeException failure;

    /** The declared length is the one that the sender has named, or -1. */
    Upload(long declared, int limit, Stopwatch sincePart) {
        this.body = new SpooledBody(limit);
        this.sincePart = sincePart;
        try {
            body.checkSize(declared);
        } catch (Refusal tooLarge) {
            end(tooLarge);
        }
    }

    public void add(byte[] chunk, int count) {
        try {
            append(chunk, count);
        } catch (RuntimeException e) {
            end(e);
        }
    }

    private synchronized void append(byte[] chunk, int count) {
        if (!over) {
            int parts = body.size() / PART_BYTES;
            body.add(chunk, count);
            if (body.size() / PART_BYTES > parts) {
                sincePart.restart();
            }
        }
    }

    /** Reads the body on this thread. The stream isn't opened if the upload has already ended. */
    public Upload readFrom(InputStreamSource source) {
        try {
            InputStream stream = hasEnded() ? InputStream.nullInputStream() : source.getInputStream();
            byte[] chunk = new byte[4 << 10];
            for (int count; !hasEnded() && (count = stream.read(chunk)) >= 0; ) {
                add(chunk, count);
            }
            complete();
        } catch (IOException e) {
            cutShort();
        } catch (RuntimeException e) {
            end(e);
        }
        return this;
    }

    public void complete() {
        end(null);
    }

    public void cutShort() {
        end(new Refusal(Refusal.Code.PAYLOAD_INVALID, "The body didn't arrive whole."));
    }

    /** Only the first call counts. */
    void end(@Nullable RuntimeException cause) {
        synchronized (this) {
            if (over) {
                return;
            }
            over = true;
            failure = cause;
            if (cause != null) {
                body.close();
            }
        }
        ended.complete(this);
    }

    public synchronized boolean hasEnded() {
        return over;
    }

    /** Completes on the thread that ends the upload, which must not be kept waiting. */
    public CompletionStage<Upload> ended() {
        return ended;
    }

    boolean hasStalledFor(Duration time) {
        return sincePart.hasReached(time);
    }

    /** Returns the whole body, which the caller closes, or throws what ended the upload early. */
    synchronized SpooledBody body() {
        if (failure != null) {
            throw failure;
        }
        return body;
    }

    synchronized void discard() {
        body.close();
    }
}
