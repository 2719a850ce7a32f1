package dev.eda.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.broker.FakeTransport.Answer;
import dev.eda.spi.KeyLane;
import dev.eda.transport.Message;
import dev.eda.transport.SendFailure;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random batches on a broker that fails at random. A failure names its seed. */
class OrderedSenderTests {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whateverFailsTheBrokerHasAPrefixOfEachKeyAndAllThatCountsAsSent(boolean keepsOrder) {
        for (int seed = 0; seed < 2_000; seed++) {
            try (FakeTransport broker = new FakeTransport(keepsOrder)) {
                check(broker, new Random(seed));
            } catch (AssertionError e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
    }

    private static void check(FakeTransport broker, Random random) {
        List<Message> batch = IntStream.range(0, random.nextInt(25))
                .mapToObj(
                        n -> FakeTransport.message("d" + random.nextInt(2), "abc-".charAt(random.nextInt(4)) + "" + n))
                .toList();
        Set<String> refused = new HashSet<>();
        broker.failsToPrepare = destination -> random.nextInt(10) == 0;
        broker.answers = message -> {
            int roll = random.nextInt(40);
            if (roll == 0) {
                throw new IllegalStateException("The connection is lost");
            }
            Answer answer = roll < 8 ? List.of(Answer.values()).get(roll % 4) : Answer.TAKE;
            if (answer == Answer.REFUSE) {
                refused.add(FakeTransport.idOf(message));
            }
            return answer;
        };

        List<SendFailure> failures = broker.sender.send(batch);

        assertThat(failures.stream().map(SendFailure::index).toList())
                .isSorted()
                .doesNotHaveDuplicates();
        Map<String, Boolean> unsent = failures.stream()
                .collect(Collectors.toMap(failure -> batch.get(failure.index()).eventId(), SendFailure::refused));
        batch.stream()
                .collect(Collectors.groupingBy(KeyLane::of, Collectors.mapping(Message::eventId, Collectors.toList())))
                .values()
                .forEach(ids -> {
                    List<String> taken =
                            broker.takenIds().stream().filter(ids::contains).toList();
                    List<String> confirmed =
                            ids.stream().filter(id -> !unsent.containsKey(id)).toList();
                    assertThat(taken).isEqualTo(ids.subList(0, taken.size()));
                    assertThat(confirmed)
                            .isEqualTo(ids.subList(0, confirmed.size()))
                            .isSubsetOf(taken);
                    assertThat(ids.stream().filter(id -> unsent.getOrDefault(id, false)))
                            .allMatch(id -> refused.contains(id) && ids.indexOf(id) == confirmed.size());
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailureStopsOnlyItsKeyAndHasItsTopicPreparedAgain(boolean keepsOrder) {
        try (FakeTransport broker = new FakeTransport(keepsOrder)) {
            broker.answer("a2", Answer.REFUSE);

            assertThat(broker.sender.send(FakeTransport.messages("orders", "a1", "a2", "b1", "a3", "b2")))
                    .extracting(failure -> failure.index() + " " + failure.refused())
                    .containsExactly("1 true", "3 false");
            assertThat(broker.takenIds()).containsExactly("a1", "b1", "b2");

            broker.existing.clear();
            broker.sender.send(FakeTransport.messages("orders", "b3"));
            assertThat(broker.existing).containsExactly("orders");
        }
    }
}
