package dev.eda.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.TenantNames;
import dev.eda.spi.FlowControl;
import dev.eda.spi.Rate;
import dev.eda.store.ParkedEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A listener, key or instance that is slow, hung or failing delays only itself. */
class IsolationTests {

    private static final Duration SOON = Duration.ofSeconds(3);
    private static final String LEDGER = Instance.TRANSACTIONAL;
    private static final String MAILER = Instance.PLAIN;

    @ParameterizedTest
    @ValueSource(strings = {LEDGER, MAILER})
    void aListenerThatHangsOnEverySlotDelaysNoOther(String hung) {
        forSomeSeeds(world -> {
            AtomicBoolean hanging = new AtomicBoolean(true);
            world.behaviour = (listener, event) -> {
                if (listener.equals(hung)) {
                    world.scheduler.await(() -> !hanging.get(), Duration.ofMinutes(10));
                }
            };
            start(world, 2);

            IntStream.range(0, 12).forEach(key -> world.publish("k" + key, 300));

            world.expectWithin(SOON.multipliedBy(3), hung.equals(LEDGER) ? MAILER : LEDGER);
            hanging.set(false);
        });
    }

    @Test
    void aKeyWithALongBacklogDelaysNoOtherKey() {
        forSomeSeeds(world -> {
            Set<String> seen = new HashSet<>();
            world.behaviour = (listener, event) -> {
                seen.add(listener + " " + event.key().partitionKey());
                world.scheduler.sleep(Duration.ofMillis(20));
            };
            start(world, 1);
            world.publish("hot", 3_000);

            IntStream.range(0, 9).forEach(key -> world.publish("k" + key, 1));

            world.scheduler.sleep(SOON.multipliedBy(3));
            assertThat(seen)
                    .filteredOn(call -> !call.startsWith(Instance.BATCH))
                    .hasSize(20);
        });
    }

    @Test
    void aLaterListenerStillFollowsAnEarlierOneWhoseBacklogIsParked() {
        forSomeSeeds(world -> {
            world.orders.put(MAILER, 1);
            Set<String> booked = new HashSet<>();
            AtomicBoolean parked = new AtomicBoolean();
            world.behaviour = (listener, event) -> {
                if (listener.equals(LEDGER)) {
                    world.scheduler.sleep(Duration.ofMillis(100));
                    booked.add(event.eventId());
                    parked.compareAndSet(
                            false, world.storage.parking.rows().findAny().isPresent());
                } else if (listener.equals(MAILER) && !booked.contains(event.eventId())) {
                    world.promises.broken("The listeners' order", "the mailer got " + event.eventId() + " first");
                }
            };
            start(world, 1);

            IntStream.range(0, 10).forEach(key -> world.publish("k" + key, 60));

            world.expectWithin(Duration.ofMinutes(1), LEDGER, MAILER);
            assertThat(parked).isTrue();
        });
    }

    @Test
    void aLongAttemptIsNotRepeatedByAnInstanceThatJoinsAndHoldsUpNoHandOver() {
        forSomeSeeds(world -> {
            List<String> longAttempts = new ArrayList<>();
            world.behaviour = (listener, event) -> {
                if (listener.equals(MAILER) && event.key().partitionKey().startsWith("long")) {
                    longAttempts.add(event.eventId());
                    world.scheduler.sleep(Duration.ofSeconds(60));
                }
            };
            world.limits.put(MAILER, new FlowControl(null, 20, null, null, null, null, null, null));
            start(world, 1);
            IntStream.range(0, 6).forEach(key -> world.publish("long" + key, 2));
            world.scheduler.sleep(Duration.ofMillis(world.scheduler.random.nextInt(30_000)));

            world.startInstances(1);
            world.scheduler.sleep(Duration.ofSeconds(1));
            IntStream.range(0, 9).forEach(key -> world.publish("k" + key, 1));

            world.expectWithin(SOON.multipliedBy(3), LEDGER);
            world.expectWithin(Duration.ofSeconds(130), MAILER);
            assertThat(longAttempts).hasSize(12);
        });
    }

    @Test
    void goodEventsAmongBadOnesFlowAndTheBadOnesBecomeDeadLetters() {
        forSomeSeeds(world -> {
            Set<String> good = new HashSet<>();
            world.behaviour = (listener, event) -> {
                if (listener.equals(MAILER) && event.key().partitionKey().startsWith("bad")) {
                    throw new IllegalStateException();
                } else if (listener.equals(MAILER)) {
                    good.add(event.eventId());
                }
            };
            start(world, 1);

            IntStream.range(0, 220).forEach(n -> world.publish((n < 60 || n >= 160 ? "bad" : "good") + n, 1));

            world.scheduler.sleep(SOON.multipliedBy(2));
            assertThat(good).hasSize(100);
            world.scheduler.sleep(SOON.multipliedBy(2));
            assertThat(deadLetters(world)).hasSize(120);
            world.behaviour = (listener, event) -> {};
        });
    }

    @Test
    void anOutageMakesNoDeadLetter() {
        forSomeSeeds(world -> {
            world.behaviour = (listener, event) -> {
                if (listener.equals(MAILER)) {
                    throw new IllegalStateException();
                }
            };
            start(world, 1);
            world.publishTogether(IntStream.range(0, 100).mapToObj(n -> "k" + n).toList());

            world.scheduler.sleep(Duration.ofMinutes(2));

            assertThat(deadLetters(world)).isEmpty();
            world.behaviour = (listener, event) -> {};
            world.expectWithin(SOON, MAILER);
        });
    }

    @Test
    void anEventThatEndsTheProcessBecomesTheOnlyDeadLetter() {
        forSomeSeeds(world -> {
            world.behaviour = (listener, event) -> {
                world.scheduler.sleep(Duration.ofMillis(50));
                if (listener.equals(MAILER) && event.key().partitionKey().equals("fatal")) {
                    world.scheduler.currentProcess().dead = true;
                    world.scheduler.sleep(Duration.ofDays(1));
                }
            };
            start(world, 1);
            world.publishTogether(List.of("a", "b", "fatal", "c", "d", "e"));

            int crashes = 0;
            for (int second = 0; second < 180 && deadLetters(world).isEmpty(); second++) {
                world.scheduler.sleep(Duration.ofSeconds(1));
                if (world.instances.get(0).process.dead) {
                    crashes++;
                    world.crashAndRestart(0);
                }
            }

            world.expectWithin(SOON, LEDGER);
            assertThat(crashes).isEqualTo(4);
            assertThat(deadLetters(world)).containsExactly(MAILER + " fatal");
            world.behaviour = (listener, event) -> {};
        });
    }

    @Test
    void aRateHoldsAcrossInstances() {
        forSomeSeeds(world -> {
            world.limits.put(MAILER, new FlowControl(null, null, new Rate(50_000), null, null, null, null, null));
            List<Long> seconds = new ArrayList<>();
            world.behaviour = (listener, event) -> {
                if (listener.equals(MAILER)) {
                    seconds.add(world.scheduler.now() / 1_000_000_000);
                }
            };
            start(world, 2);

            IntStream.range(0, 30).forEach(key -> world.publish("k" + key, 10));

            world.expectWithin(SOON, LEDGER);
            world.expectWithin(Duration.ofSeconds(20), MAILER);
            assertThat(LongStream.range(seconds.get(0) + 1, seconds.get(seconds.size() - 1))
                            .map(second -> Collections.frequency(seconds, second)))
                    .hasSizeGreaterThan(12)
                    .allSatisfy(count -> assertThat(count).isBetween(18L, 22L));
        });
    }

    @Test
    void aTenantThatHangsInEverySlotItCanGetDelaysNoOther() {
        forSomeSeeds(world -> {
            AtomicBoolean hanging = new AtomicBoolean(true);
            Set<String> seen =
                    behaveByTenant(world, () -> world.scheduler.await(() -> !hanging.get(), Duration.ofMinutes(10)));
            start(world, 1);

            IntStream.range(0, 12).forEach(key -> world.publish(TenantNames.qualify("big", "k" + key), 300));
            world.publish(TenantNames.qualify("small", "k0"), 1);
            world.scheduler.sleep(Duration.ofSeconds(2));

            assertThat(seen).contains(LEDGER, MAILER);
            hanging.set(false);
        });
    }

    @Test
    void anEventPassesAnotherTenantsBacklogAlsoWhereTheBrokerLimitsWhatIsFetched() {
        forSomeSeeds(world -> {
            Set<String> seen = behaveByTenant(world, () -> world.scheduler.sleep(Duration.ofMillis(20)));
            start(world, 1);

            IntStream.range(0, 6).forEach(key -> world.publish(TenantNames.qualify("big", "k" + key), 600));
            world.publish(TenantNames.qualify("small", "k0"), 1);
            world.scheduler.sleep(Duration.ofSeconds(2));

            assertThat(seen).contains(LEDGER, MAILER);
        });
    }

    @Test
    void anOutageOfManySmallTenantsMakesNoDeadLetter() {
        forSomeSeeds(world -> {
            behaveByTenant(world, () -> {
                throw new IllegalStateException();
            });
            start(world, 1);

            world.publishTogether(IntStream.range(0, 100)
                    .mapToObj(n -> TenantNames.qualify("t" + n, "k"))
                    .toList());
            world.scheduler.sleep(Duration.ofMinutes(2));

            assertThat(deadLetters(world)).isEmpty();
            world.behaviour = (listener, event) -> {};
            world.expectWithin(SOON, MAILER);
        });
    }

    /** Returns the listeners that have handled an event of the tenant "small". All other events are trouble. */
    private static Set<String> behaveByTenant(World world, Runnable trouble) {
        Set<String> seen = new HashSet<>();
        world.hasTenants = true;
        world.behaviour = (listener, event) -> {
            if (event.tenant().equals("small")) {
                seen.add(listener);
            } else {
                trouble.run();
            }
        };
        return seen;
    }

    private static void start(World world, int instances) {
        world.startInstances(instances);
        world.scheduler.sleep(SOON);
    }

    private static List<String> deadLetters(World world) {
        return world.storage
                .parking
                .rows()
                .filter(row -> row.status().state() == ParkedEvent.State.DEAD)
                .map(row -> row.listenerId() + " " + row.received().message().key())
                .toList();
    }

    /** In the end, every listener has to get every event. */
    private static void forSomeSeeds(Consumer<World> scenario) {
        Long only = Long.getLong("simulation.seed");
        (only != null ? LongStream.of(only) : LongStream.rangeClosed(1, 2))
                .forEach(seed -> SimulationTests.run(seed, scenario.andThen(World::recover)));
    }
}
