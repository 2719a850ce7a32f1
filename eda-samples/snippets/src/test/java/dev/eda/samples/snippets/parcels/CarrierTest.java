package dev.eda.samples.snippets.parcels;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.eda.EventPublisher;
import dev.eda.test.PublishedEvents;
import dev.eda.test.TestBus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest(properties = "eda.listeners.carrier.timeout=2s")
class CarrierTest {

    private static final int SILENCE = 0;

    /** The carrier's next answers. Once they are used up, it accepts every request. */
    private static final Queue<Integer> answers = new ConcurrentLinkedQueue<>();

    private static final Queue<String> idempotencyKeys = new ConcurrentLinkedQueue<>();
    private static HttpServer carrier;

    @Autowired
    EventPublisher publisher;

    @Autowired
    PublishedEvents events;

    @Autowired
    TestBus bus;

    @DynamicPropertySource
    static void startCarrier(DynamicPropertyRegistry properties) throws IOException {
        carrier = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        carrier.createContext("/pickups", CarrierTest::answer);
        carrier.start();
        properties.add(
                "carrier.pickups",
                () -> "http://localhost:" + carrier.getAddress().getPort() + "/pickups");
    }

    private static void answer(HttpExchange exchange) throws IOException {
        idempotencyKeys.add(exchange.getRequestHeaders().getFirst("Idempotency-Key"));
        int status = Objects.requireNonNullElse(answers.poll(), 201);
        if (status != SILENCE) {
            exchange.getResponseHeaders().add("Retry-After", "3600");
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        }
    }

    @AfterAll
    static void stopCarrier() {
        carrier.stop(0);
    }

    @BeforeEach
    void forget() {
        answers.clear();
        idempotencyKeys.clear();
    }

    @Test
    void aSilentCarrierAndAnErrorAreRetriedWithTheSameKey() {
        answers.addAll(List.of(SILENCE, 503));

        publisher.publish(new ParcelPacked("p1"));
        bus.advance(Duration.ofMinutes(10));

        assertThat(idempotencyKeys).hasSize(3).containsOnly(events.all().get(0).eventId());
    }

    @Test
    void retryAfterIsKeptToAndSpendsNoRetry() {
        answers.addAll(Collections.nCopies(10, 429));

        publisher.publish(new ParcelPacked("p2"));
        bus.advance(Duration.ofMinutes(59));
        assertThat(idempotencyKeys).hasSize(1);
        bus.advance(Duration.ofHours(10));

        assertThat(idempotencyKeys).hasSize(11);
        assertThat(events).hasTypes("parcel.packed");
    }

    @Test
    void aRefusalIsGivenUpOnAtOnceAndFreesItsKey() {
        answers.add(422);

        publisher.publishAll(List.of(new ParcelPacked("p3"), new ParcelPacked("p3")));
        bus.awaitIdle();

        assertThat(idempotencyKeys).hasSize(2).doesNotHaveDuplicates();
        assertThat(events).hasTypes("parcel.packed", "parcel.packed", "pickup.failed");
    }

    @Test
    void sixCallsTakeASecond() {
        Instant start = bus.clock().instant();

        IntStream.range(0, 6).forEach(n -> publisher.publish(new ParcelPacked("p" + n)));
        bus.awaitIdle();

        assertThat(idempotencyKeys).hasSize(6);
        assertThat(bus.clock().instant()).isAfterOrEqualTo(start.plusMillis(800));
    }
}
