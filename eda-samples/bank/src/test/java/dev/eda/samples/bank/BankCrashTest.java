package dev.eda.samples.bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.samples.bank.api.Queries.Balance;
import dev.eda.samples.bank.api.Queries.Outcome;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.ChildJvm;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.web.client.RestClient;

/** The three applications as processes, on PostgreSQL and Redis. */
@Tag("faults")
class BankCrashTest {

    private static final List<String> APPLICATIONS = List.of("accounts", "statements", "transfers");
    private static final int ACCOUNTS = 5;
    private static final int EACH_ROUND = 100;

    private final String database = DatabaseServer.postgres().newDatabase();
    private final Map<String, ChildJvm> running = new HashMap<>();
    private RestClient bank;

    @AfterEach
    void stop() {
        running.values().forEach(ChildJvm::close);
    }

    private void start(String application) {
        List<String> arguments =
                new ArrayList<>(List.of(application, "--server.port=0", "--spring.datasource.url=" + database));
        BrokerServer.shared("redis").properties().forEach((name, value) -> arguments.add("--" + name + "=" + value));
        running.put(application, ChildJvm.start(Bank.class, ChildJvm.quickStart(), arguments.toArray(String[]::new)));
    }

    private void awaitStarted() {
        running.values().forEach(child -> child.awaitOutput("Started Bank"));
        String port = Pattern.compile("Tomcat started on port (\\d+)")
                .matcher(running.get("transfers").output())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        bank = RestClient.create("http://127.0.0.1:" + port);
    }

    private void post(String path, Object... values) {
        bank.post().uri(path, values).retrieve().toBodilessEntity();
    }

    @Test
    void noMoneyIsMadeOrLostWhicheverIsKilled() {
        APPLICATIONS.forEach(this::start);
        awaitStarted();
        IntStream.range(0, ACCOUNTS).forEach(n -> post("/accounts?id=a{n}&balance=1000", n));

        Random random = new Random(1);
        for (String victim : APPLICATIONS) {
            // One target in six doesn't exist.
            IntStream.range(0, EACH_ROUND)
                    .forEach(n -> post(
                            "/transfers?from=a{from}&to=a{to}&amount={amount}",
                            random.nextInt(ACCOUNTS),
                            random.nextInt(ACCOUNTS + 1),
                            1 + random.nextInt(400)));
            running.get(victim).close();
            start(victim);
            awaitStarted();
        }

        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptions()
                .untilAsserted(() -> {
                    Outcome[] outcomes = bank.get().uri("/transfers").retrieve().body(Outcome[].class);
                    assertThat(outcomes)
                            .extracting(Outcome::outcome)
                            .containsExactly("compensated", "finished", "refused");
                    assertThat(Stream.of(outcomes).mapToLong(Outcome::transfers).sum())
                            .isEqualTo(3 * EACH_ROUND);
                });
        Balance[] balances = bank.get().uri("/accounts").retrieve().body(Balance[].class);
        assertThat(balances).hasSize(ACCOUNTS).allMatch(account -> account.balance() >= 0);
        assertThat(Stream.of(balances).mapToLong(Balance::balance).sum()).isEqualTo(ACCOUNTS * 1000);
    }
}
