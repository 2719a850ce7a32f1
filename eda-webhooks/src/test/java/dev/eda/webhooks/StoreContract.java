package dev.eda.webhooks;

import static dev.eda.webhooks.Senders.SECRET;
import static dev.eda.webhooks.TestApp.newId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.webhooks.TestApp.Answer;
import dev.eda.webhooks.TestApp.Stack;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What holds for every store, with two instances of an application on it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreContract {

    TestApp one;
    TestApp two;

    abstract TestApp start(TestApp.Builder app) throws Exception;

    /** How many claims and receipts the store holds. */
    abstract long size();

    @BeforeAll
    void startBoth() throws Exception {
        one = start(application());
        two = start(application());
    }

    private static TestApp.Builder application() {
        return TestApp.on(Stack.NONE)
                .provider("hmac", "secret=" + SECRET)
                .provider("strict", "secret=" + SECRET, "dedupe-signed-content=true");
    }

    @AfterAll
    void stopBoth() {
        Stream.of(one, two).filter(Objects::nonNull).forEach(TestApp::close);
    }

    @BeforeEach
    void forget() {
        one.forget();
        two.forget();
    }

    void pass(Duration time) {
        Stream.of(one, two)
                .distinct()
                .forEach(app -> app.context.getBean(EngineClock.class).advance(time));
    }

    void assertHeard(int count) {
        await().untilAsserted(() -> assertThat(Stream.of(one, two).distinct().flatMap(app -> app.ears.heard.stream()))
                .hasSize(count));
    }

    @Test
    void ofSimultaneousDuplicatesOneIsAccepted() {
        for (int round = 0; round < 5; round++) {
            List<WebhookRequest> requests =
                    Stream.generate(() -> one.signed("hmac", "{}")).limit(3).toList();
            List<CompletableFuture<Answer>> answers = IntStream.range(0, 18)
                    .mapToObj(n -> (n % 2 == 0 ? one : two).sendInBackground(requests.get(n % 3)))
                    .toList();

            assertThat(answers.stream()
                            .collect(Collectors.groupingBy(
                                    answer -> answer.join().outcome(), Collectors.counting())))
                    .isEqualTo(Map.of("202", 3L, "200", 15L));
        }
        assertHeard(15);
    }

    @Test
    void idsAreCaseSensitiveAndOfAnyLength() {
        String start = newId().repeat(500);
        for (String id : List.of(start + "a", start + "A", start + "á")) {
            assertThat(one.deliver("hmac", "{}", "X-Idempotency-Key", id).status())
                    .isEqualTo(202);
            assertThat(two.deliver("hmac", "{}", "X-Idempotency-Key", id).status())
                    .isEqualTo(200);
        }
        assertHeard(3);
    }

    @Test
    void repeatedContentIsRefusedWithoutUsingItsNewIdUp() {
        assertThat(one.deliver("strict", "{}", "X-Idempotency-Key", "a").status())
                .isEqualTo(202);
        assertThat(two.deliver("strict", "{}", "X-Idempotency-Key", "b").status())
                .isEqualTo(200);
        assertThat(one.deliver("strict", "{ }", "X-Idempotency-Key", "b").status())
                .isEqualTo(202);
        assertHeard(2);
    }

    @Test
    void aReceiptLastsThirtyOneDaysAndIsThenPruned() {
        WebhookRequest request = one.signed("hmac", "{}");
        one.send(request);
        assertHeard(1);

        pass(Duration.ofDays(31).minusHours(1));
        assertThat(two.send(request).status()).isEqualTo(200);
        pass(Duration.ofHours(2));
        await().until(() -> size() == 0);
        assertThat(two.send(request).status()).isEqualTo(202);
        assertHeard(2);
    }
}
