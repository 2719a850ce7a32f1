package dev.eda.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DataSubject;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventPublisher;
import dev.eda.KeyUnavailableException;
import dev.eda.KeyWrapper;
import dev.eda.PersonalData;
import dev.eda.codec.Payloads;
import dev.eda.privacy.Secrets;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class PersonalDataTests {

    private static final String OLD =
            Base64.getEncoder().encodeToString("o".repeat(32).getBytes(UTF_8));
    private static final String NEW =
            Base64.getEncoder().encodeToString("n".repeat(32).getBytes(UTF_8));
    private static final String EMAIL = "ann@example.org";

    @RegisterExtension
    final Apps apps = new Apps();

    /** It has no {@code @EdaEvent}, or every application in this package would need a master key. */
    record Joined(
            @DataSubject String id, @PersonalData @Nullable String email) {}

    private static byte[] write(ConfigurableApplicationContext app, String subject) {
        return app.getBean(Payloads.class).capture(new Joined(subject, EMAIL)).toJson();
    }

    private static @Nullable String read(ConfigurableApplicationContext app, byte[] json) {
        return app.getBean(Payloads.class).read(json, Joined.class).email();
    }

    private static TransactionTemplate transactions(ConfigurableApplicationContext app) {
        return new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    }

    @ParameterizedTest
    @EnumSource
    void instancesShareKeysThroughRacesRollbacksForgettingAndRotation(Databases database) {
        String url = database.create();
        ConfigurableApplicationContext one = apps.start(url, "eda.master-key=" + OLD);
        ConfigurableApplicationContext two = apps.start(url, "eda.master-key=" + OLD);
        Function<ConfigurableApplicationContext, List<byte[]>> writeAll = app ->
                IntStream.range(0, 120).mapToObj(n -> write(app, "s" + n)).toList();
        CompletableFuture<List<byte[]>> racing =
                CompletableFuture.supplyAsync(() -> writeAll.apply(two), task -> new Thread(task).start());
        List<byte[]> ofOne = writeAll.apply(one);
        assertThat(racing.join()).allSatisfy(json -> assertThat(read(one, json)).isEqualTo(EMAIL));
        assertThat(Apps.count(Apps.jdbc(url), "eda_key")).isEqualTo(120);

        transactions(one).executeWithoutResult(transaction -> {
            write(one, "rolled back");
            transaction.setRollbackOnly();
        });
        byte[] afterRollback = write(one, "rolled back");
        assertThat(read(two, afterRollback)).isEqualTo(EMAIL);

        assertThat(two.getBean(EdaOperations.class).forget("s0")).isTrue();
        Instant forgotten = Instant.now();
        assertThat(read(two, ofOne.get(0))).isNull();
        await().until(() -> {
            Instant asked = Instant.now();
            boolean isGone = read(one, ofOne.get(0)) == null;
            assertThat(isGone || asked.isBefore(forgotten.plusSeconds(2)))
                    .as("gone within two seconds")
                    .isTrue();
            return isGone;
        });
        one.close();
        two.close();

        ConfigurableApplicationContext rotating =
                apps.start(url, "eda.master-key=" + NEW, "eda.former-master-keys=" + OLD);
        String prefix = rotating.getBean(Secrets.class).currentPrefix();
        await().untilAsserted(() -> assertThat(Apps.jdbc(url)
                        .queryForList("select wrapped from eda_key where wrapped is not null", String.class))
                .hasSize(120)
                .allMatch(wrapped -> wrapped.startsWith(prefix)));
        rotating.close();
        ConfigurableApplicationContext rotated = apps.start(url, "eda.master-key=" + NEW);
        assertThat(read(rotated, ofOne.get(1))).isEqualTo(EMAIL);
        assertThat(read(rotated, ofOne.get(0))).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aKeyIsMadeWhileTransactionsHoldTheWholePool(Databases database) {
        ConfigurableApplicationContext app = apps.start(
                database.create(),
                "eda.master-key=" + OLD,
                "eda.provider=memory",
                "spring.datasource.hikari.maximum-pool-size=1",
                "spring.datasource.hikari.connection-timeout=2000");
        write(app, "first");

        byte[] json = transactions(app).execute(transaction -> write(app, "second"));

        assertThat(read(app, json)).isEqualTo(EMAIL);
    }

    static class KeyService implements KeyWrapper {

        volatile boolean down;
        final AtomicInteger refusals = new AtomicInteger();

        @Override
        public byte[] wrap(byte[] key) {
            if (down) {
                refusals.incrementAndGet();
                throw new IllegalStateException("The key service is down");
            }
            return Base64.getEncoder().encode(key);
        }

        @Override
        public byte[] unwrap(byte[] wrapped) {
            wrap(wrapped);
            return Base64.getDecoder().decode(wrapped);
        }
    }

    static class Welcoming {

        final Queue<Joined> welcomed = new ConcurrentLinkedQueue<>();

        @EdaListener("joined")
        void on(Joined event) {
            welcomed.add(event);
        }
    }

    @Test
    void aKeyThatIsOutOfReachIsWaitedForAndAMissingMasterKeyStopsTheStart() {
        String url = Databases.H2.create();
        ConfigurableApplicationContext reader = apps.start(
                url, new ConcurrentLinkedQueue<>(), List.of(KeyService.class, Welcoming.class), "eda.retries=0");
        KeyService service = reader.getBean(KeyService.class);
        service.down = true;
        assertThatThrownBy(() -> write(reader, "7")).isInstanceOf(KeyUnavailableException.class);

        apps.start(url, new ConcurrentLinkedQueue<>(), List.of(KeyService.class), "spring.application.name=writer")
                .getBean(EventPublisher.class)
                .publish("events", "joined", new Joined("7", EMAIL));
        await().until(() -> service.refusals.get() > 1);
        service.down = false;

        await().untilAsserted(() ->
                assertThat(reader.getBean(Welcoming.class).welcomed).containsExactly(new Joined("7", EMAIL)));
        assertThatThrownBy(() -> apps.start(
                        url, new ConcurrentLinkedQueue<>(), List.of(Welcoming.class), "eda.master-key=" + NEW))
                .rootCause()
                .hasMessageContaining("eda.former-master-keys");
    }
}
