package dev.eda.webhooks.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.test.conformance.Threads;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpHeaders;

class BodyReaderTests {

    private static final int LIMIT = 1 << 20;

    /** With room for one body of the limit. */
    private final BodyReader reader = new BodyReader(16L * LIMIT);

    private final byte[] body = new byte[600_000];

    @Test
    void letsLargeBodiesOntoTheHeapOnlyAsFarAsThereIsRoom() {
        new Random(1).nextBytes(body);
        AtomicInteger inside = new AtomicInteger();

        Threads.inParallel(
                4,
                thread -> read(new ByteArrayInputStream(body), bytes -> {
                    inside.incrementAndGet();
                    await().during(Duration.ofMillis(100))
                            .atMost(Duration.ofSeconds(1))
                            .until(() -> inside.get() == 1);
                    inside.decrementAndGet();
                    assertThat(bytes).isEqualTo(body);
                }));
    }

    @Test
    void aSenderThatStallsKeepsNobodyOut() {
        CountDownLatch stalled = new CountDownLatch(1);
        CountDownLatch otherWasRead = new CountDownLatch(1);
        InputStream stalling = new FilterInputStream(new ByteArrayInputStream(body)) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (available() < body.length / 2) {
                    stalled.countDown();
                    Threads.pass(otherWasRead);
                }
                return super.read(into, offset, length);
            }
        };

        Threads.inParallel(2, thread -> {
            if (thread == 0) {
                read(stalling, bytes -> assertThat(bytes).hasSize(body.length));
            } else {
                Threads.pass(stalled);
                read(new ByteArrayInputStream(body), bytes -> otherWasRead.countDown());
            }
        });
    }

    private void read(InputStream stream, Consumer<byte[]> work) {
        Upload upload = new Upload(-1, LIMIT, new Workers(new EngineClock()).stopwatch()).readFrom(() -> stream);
        reader.withBody(new Incoming("POST", "", new HttpHeaders(), upload), LIMIT, bytes -> {
            work.accept(bytes.content());
            return Reply.EMPTY;
        });
    }
}
