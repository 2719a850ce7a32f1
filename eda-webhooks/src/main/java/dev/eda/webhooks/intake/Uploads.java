package dev.eda.webhooks.intake;

import dev.eda.webhooks.provider.Endpoint;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.springframework.http.HttpHeaders;

/** The bodies that are on their way in. It ends those that stall, and bounds their number. Thread-safe. */
public final class Uploads {

    /** Each one holds a little of the heap, and perhaps a temporary file. */
    private static final int MAX_IN_PROGRESS = 1_000;

    private static final Duration CHECK_EVERY = Duration.ofMillis(500);

    private final Set<Upload> oldestFirst = new LinkedHashSet<>();
    private final Workers workers;
    private final Duration timeout;
    private final Loop loop;

    public Uploads(Workers workers, Duration timeout) {
        this.workers = workers;
        this.timeout = timeout;
        this.loop = workers.loop("eda-webhook-uploads", this::endStalled);
    }

    public Upload begin(Endpoint endpoint, HttpHeaders headers) {
        loop.start();
        Upload upload = new Upload(declaredLength(headers), endpoint.maxBodyBytes(), workers.stopwatch());
        // The oldest gives way and not the newest, or enough slow senders would keep all others out.
        add(upload)
                .forEach(oldest ->
                        oldest.end(new Refusal(Refusal.Code.BUSY, "Too many bodies are arriving at once. Try again.")));
        upload.ended().thenAccept(this::remove);
        return upload;
    }

    /** Returns those for which there is no longer room. */
    private synchronized List<Upload> add(Upload upload) {
        oldestFirst.add(upload);
        return oldestFirst.stream()
                .limit(Math.max(0, oldestFirst.size() - MAX_IN_PROGRESS))
                .toList();
    }

    private synchronized void remove(Upload upload) {
        oldestFirst.remove(upload);
    }

    private synchronized List<Upload> stalled() {
        return oldestFirst.stream()
                .filter(upload -> upload.hasStalledFor(timeout))
                .toList();
    }

    private Duration endStalled() {
        stalled()
                .forEach(upload -> upload.end(new Refusal(
                        Refusal.Code.BODY_TIMEOUT,
                        "Neither the body's end nor its next " + Upload.PART_BYTES + " bytes arrived within "
                                + timeout.toMillis() + " ms.")));
        return CHECK_EVERY;
    }

    private static long declaredLength(HttpHeaders headers) {
        try {
            return headers.getContentLength();
        } catch (NumberFormatException e) {
            return -1;
        }
    }
}
