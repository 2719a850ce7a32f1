package dev.eda.console;

import static dev.eda.console.Shops.VALUES;
import static dev.eda.console.Shops.WRITABLE;
import static dev.eda.console.Shops.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.Job;
import dev.eda.console.Shops.Shop;
import dev.eda.test.conformance.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.JsonNode;

/** Each operation, on each database where its SQL matters. */
class OperationTests {

    private static final List<Class<?>> BOTH = List.of(Shops.Mailer.class, Shops.Ledger.class);

    @RegisterExtension
    final Shops shops = new Shops();

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL", "MariaDB"})
    void findsPagesAndReplaysDeadLettersInOrder(String database) {
        Shop shop = shops.on(database).start(WRITABLE, VALUES);
        shops.doings.mailFails = order -> true;
        IntStream.range(0, 7).forEach(key -> shop.place("k" + key, "", 1, 2, 3));
        shop.bus().settle();

        JsonNode cause = shop.get("/dead-letters/causes").json().at("/causes/0");
        assertThat(Stream.of("listenerId", "exceptionClass", "count")
                        .map(name -> cause.get(name).asString()))
                .containsExactly("mailer", "java.lang.IllegalStateException", "7");
        JsonNode first = shop.get("/dead-letters?limit=4").json();
        JsonNode second = shop.get(
                        "/dead-letters?limit=4&after=" + first.get("next").asString())
                .json();
        assertThat(Stream.of(first, second).flatMap(page -> page.get("items").valueStream()))
                .hasSize(7)
                .allMatch(letter -> letter.get("held").asInt() == 2)
                .extracting(letter -> letter.get("id"))
                .doesNotHaveDuplicates();
        assertThat(second.get("next").isNull()).isTrue();
        assertThat(shop.get("/dead-letters?key=k3&listener=%20mailer").json().get("items"))
                .hasSize(1);
        assertThat(shop.get("/parked?listener=mailer").json().get("items"))
                .hasSize(14)
                .allMatch(row -> row.get("state").asString().equals("held"));
        shops.doings.mailFails = order -> false;

        assertThat(shop.run("/dead-letters/discard", "{'key': 'k0'}")
                        .get("done")
                        .asInt())
                .isOne();
        assertThat(shop.run("/dead-letters/replay", "{'listener': 'mailer'}")
                        .get("done")
                        .asInt())
                .isEqualTo(6);

        shop.bus().awaitIdle();
        assertThat(shops.doings.mailed("k0")).containsExactly(2, 3);
        IntStream.range(1, 7)
                .forEach(key -> assertThat(shops.doings.mailed("k" + key)).containsExactly(1, 2, 3));
    }

    @Test
    void cancelsARunningJobAndAQueuedOne() {
        Shop shop = shops.start("eda.provider=memory");
        shops.doings.mailFails = order -> true;
        shop.place("a", "", 1, 2, 3);
        shops.doings.mailFails = order -> false;
        CountDownLatch release = new CountDownLatch(1);
        shops.doings.beforeMail = () -> Threads.pass(release);

        Job replay = shop.operations().replay(DeadLetterFilter.all());
        Job discard = shop.operations().discard(DeadLetterFilter.all());
        soon().until(() -> shops.doings.loggingContexts.size() == 4);
        discard.cancel();
        replay.cancel();
        release.countDown();

        assertThat(replay.completion().join())
                .extracting(Job.Status::state, Job.Status::done, Job.Status::total)
                .containsExactly(Job.State.CANCELLED, 1L, 3L);
        assertThat(discard.completion().join().state()).isEqualTo(Job.State.CANCELLED);
        assertThat(shop.bean(DeadLetters.class).count(DeadLetterFilter.all())).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PostgreSQL", "MariaDB"})
    void pausesAListenerOnEveryInstanceAndAcrossARestart(String database) {
        Shop one = shops.on(database).start(BOTH, WRITABLE);
        Shop other = shops.start(BOTH);

        one.post("/listeners/pause", "{'listener': 'mailer'}").json();
        soon().until(() -> other.get("").json().at("/listeners/1/paused").asBoolean());
        IntStream.range(0, 20).forEach(key -> one.place("k" + key, "", 1, 2));
        soon().until(() -> one.count("booking") == 40 && one.count("eda_parked") == 40);
        one.context().close();
        Shop restarted = shops.start(BOTH);
        restarted.bus().settle();
        assertThat(shops.doings.mailed).isEmpty();
        restarted.operations().resume("mailer");

        soon().until(() -> shops.doings.mailed.size() == 40);
        IntStream.range(0, 20)
                .forEach(key -> assertThat(shops.doings.mailed("k" + key)).containsExactly(1, 2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL", "MariaDB"})
    void resetsARunningGroupSoThatTransactionalListenersTakeEffectAgain(String database) {
        Shop one = shops.on(database).start(BOTH, WRITABLE);
        shops.start(BOTH);
        one.place("a", "", 1);
        soon().until(() -> one.count("booking") == 1 && shops.doings.mailed.size() == 1);
        Instant between = Instant.now().plusMillis(1);
        soon().until(() -> Instant.now().isAfter(between.plusMillis(1)));
        one.place("a", "", 2, 3);
        soon().until(() -> one.count("booking") == 3 && shops.doings.mailed.size() == 3);

        assertThat(one.run("/groups/reset", "{'group': 'shop', 'time': '" + between + "'}")
                        .get("state")
                        .asString())
                .isEqualTo("DONE");

        soon().until(() -> one.count("booking") == 5 && shops.doings.mailed.size() == 5);
        assertThat(shops.doings.mailed("a")).containsExactly(1, 2, 3, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL", "MariaDB"})
    void retiresOnlyAGroupOrListenerThatHasGone(String database) {
        shops.doings.mailFails = order -> true;
        Shop old = shops.on(database).start(BOTH, WRITABLE);
        Shop search = shops.start(BOTH, "eda.group=search");
        old.place("a", "", 1, 2);
        soon().until(() -> old.count("eda_parked") == 4);
        assertThat(old.post("/groups/retire", "{'group': 'search'}").status()).isEqualTo(409);
        assertThat(old.post("/groups/retire", "{'group': 'serach'}").status()).isEqualTo(400);
        assertThat(old.post("/listeners/retire", "{'listener': 'mailer'}").status())
                .isEqualTo(409);
        assertThat(old.post("/groups/reset", "{'group': 'shop', 'time': '2000-01-01 00:00:00Z'}")
                        .text())
                .contains("Replay or discard them first");
        search.context().close();
        old.context().close();
        Shop shop = shops.start(List.of(Shops.Ledger.class), WRITABLE);

        shop.run("/groups/retire", "{'group': 'search'}");
        assertThat(Stream.of("eda_cursor", "eda_parked", "eda_receipt")
                        .map(table -> shop.count(table + " where consumer_group = 'eda/search'")))
                .containsOnly(0);
        assertThat(shop.count("eda_parked")).isEqualTo(2);
        shop.run("/listeners/retire", "{'listener': 'mailer'}");

        assertThat(shop.count("eda_parked")).isZero();
        assertThat(shop.count("eda_receipt")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL", "MariaDB"})
    @ExtendWith(OutputCaptureExtension.class)
    void erasesAKeyEverywhereAndNothingElse(String database, CapturedOutput log) {
        Shop shop = shops.on(database).start(WRITABLE, VALUES);
        Shop stranger = shops.start("eda.namespace=other");
        EventPublisher events = shop.bean(EventPublisher.class);
        shops.doings.mailFails = order -> true;
        stranger.place("secret-key", "", 1);
        stranger.bus().settle();
        shop.place("kept", "", 1);
        shop.place("secret-key", "", 1, 2);
        shop.bus().settle();
        events.stop();
        shop.place("secret-key", "", 3);
        events.publish(EventEnvelope.builder("orders", "later")
                .key("secret-key")
                .deliverAt(Instant.now().plusSeconds(999))
                .build());
        assertThat(shop.get("/delayed").json().at("/items/0/event/type").asString())
                .isEqualTo("later");

        assertThat(shop.operations()
                        .by("ops\nteam")
                        .erase("orders", "secret-key")
                        .completion()
                        .join()
                        .done())
                .isEqualTo(6);

        assertThat(Stream.of("eda_delayed", "eda_outbox", "eda_log", "eda_parked")
                        .map(table -> shop.count(table + " where event_key = 'secret-key'")))
                .containsExactly(0, 0, 1, 1);
        assertThat(shop.get("/events").text()).contains("kept").doesNotContain("secret-key");
        assertThat(log).contains("ops?team asked to erase one key of orders").doesNotContain("secret-key");
        shops.doings.mailFails = order -> false;
        events.start();
        shop.place("secret-key", "", 4);
        soon().until(() -> shops.doings.mailed("secret-key"), List.of(4)::equals);
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL", "MariaDB"})
    void searchesTheLogByIdKeyTypeAndCorrelation(String database) {
        Shop shop = shops.on(database).start(List.of(Shops.Ledger.class), VALUES);
        EventPublisher events = shop.bean(EventPublisher.class);
        events.publishAll(IntStream.range(0, 1_200)
                .mapToObj(n -> EventEnvelope.builder("noise", "noise")
                        .key("k" + n % 10)
                        .payload(Map.of("n", n))
                        .build())
                .toList());
        EventEnvelope future = EventEnvelope.builder("orders", "order.placed")
                .timestamp(Instant.now().plusSeconds(3600))
                .header("x-correlation-id", "cart \"7\"%")
                .payload(new Shops.Placed("a", 1, ""))
                .build();
        events.publish(future);
        shop.bus().awaitIdle();

        assertThat(search(shop, "id=" + future.eventId()))
                .extracting(hit -> hit.at("/attempts/0/listener").asString())
                .containsExactly("ledger");
        assertThat(search(shop, "correlation=cart%20%227%22%25"))
                .extracting(hit -> hit.at("/event/type").asString())
                .containsExactly("order.placed", "order.booked");
        assertThat(search(shop, "key=k3"))
                .extracting(hit -> hit.at("/event/payload/n").asInt())
                .isEqualTo(IntStream.range(0, 120).mapToObj(i -> 1_193 - 10 * i).toList());
        assertThat(search(shop, "type=order.booked")).hasSize(1);
        assertThat(search(shop, "id=none")).isEmpty();
    }

    private static List<JsonNode> search(Shop shop, String query) {
        List<JsonNode> hits = new ArrayList<>();
        for (String after = ""; after != null; ) {
            JsonNode page = shop.get("/events?" + query + "&after=" + after).json();
            page.get("items").forEach(hits::add);
            after = page.get("next").asString(null);
        }
        return hits;
    }
}
