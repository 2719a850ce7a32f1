package dev.eda.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.spi.FlowControl;
import dev.eda.spi.Rate;
import dev.eda.store.LeaseStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTests {

    /** {@code -Dsimulation.seed=7} replays one seed, and {@code -Dsimulation.seeds=100000} runs more than the build does. */
    @Test
    void thePromisesHoldUnderFaults() {
        Long only = Long.getLong("simulation.seed");
        (only != null ? LongStream.of(only) : LongStream.rangeClosed(1, Long.getLong("simulation.seeds", 1_000)))
                .parallel()
                .forEach(seed -> run(seed, SimulationTests::trouble));
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 1; seed <= 20; seed++) {
            assertThat(run(seed, SimulationTests::trouble).lines())
                    .hasSizeGreaterThan(20)
                    .isEqualTo(run(seed, SimulationTests::trouble).lines());
        }
    }

    @Test
    void aParkingTableThatTakesLongerToReadThanALeaseLastsStopsNothing() {
        for (long seed = 1; seed <= 5; seed++) {
            run(seed, world -> {
                world.network.slowDown("forEachChain", LeaseStore.DURATION.multipliedBy(2));
                world.startInstances(2);
                for (int step = 0; step < 10; step++) {
                    world.scheduler.sleep(Duration.ofSeconds(1));
                    world.publish();
                }
                world.recover();
            });
        }
    }

    /** Each seed has its own mix, since faults that are always on would hide each other. */
    private static void trouble(World world) {
        Random random = world.scheduler.random;
        if (random.nextInt(3) == 0) {
            world.orders.put(random.nextBoolean() ? Instance.PLAIN : Instance.TRANSACTIONAL, 1);
        }
        if (random.nextInt(4) == 0) {
            world.limits.put(Instance.PLAIN, new FlowControl(null, 1, new Rate(200_000), null, null, null, null, null));
        }
        if (random.nextInt(3) == 0) {
            world.limits.put(Instance.TRANSACTIONAL, new FlowControl(null, null, null, null, null, null, null, true));
        }
        world.hasTenants = random.nextInt(3) == 0;
        if (world.hasTenants && random.nextInt(3) == 0) {
            world.limits.put(
                    Instance.PLAIN, new FlowControl(null, null, null, new Rate(200_000), null, null, null, null));
        }
        world.startInstances(1 + random.nextInt(3));
        world.beginTrouble(oneOf(random, 0, 0.005, 0.03), oneOf(random, 0, 0.002, 0.006), oneOf(random, 0, 0.1, 0.5));
        for (int step = 0; step < 30; step++) {
            world.scheduler.sleep(
                    Duration.ofMillis(random.nextInt(3) == 0 ? random.nextInt(1_500) : random.nextInt(30)));
            int slot = random.nextInt(world.instances.size());
            switch (random.nextInt(40)) {
                case 0 -> world.crashAndRestart(slot);
                case 1, 2 -> world.replace(slot);
                case 3 -> {
                    world.beginDeploy();
                    world.replace(slot);
                }
                case 4 -> {
                    world.trace.add("takes a lease away");
                    world.broker.logs.get(slot).expiresAt = 0;
                }
                case 5 -> world.storage.paused.add(random.nextBoolean() ? Instance.TRANSACTIONAL : Instance.PLAIN);
                case 6 -> world.storage.paused.clear();
                case 7 -> world.instances.get(slot).replayDeadLetters();
                case 8, 9, 10, 11 -> world.changeTimer();
                default -> world.publish();
            }
        }
        world.recover();
    }

    private static double oneOf(Random random, double... choices) {
        return choices[random.nextInt(choices.length)];
    }

    static Trace run(long seed, Consumer<World> scenario) {
        World world = new World(seed);
        try {
            world.run(scenario);
        } catch (Throwable e) {
            Path file = write(seed, world.trace.lines());
            throw new AssertionError(
                    e.getMessage() + ". Replay it with -Dsimulation.seed=" + seed + "; " + file + " has what happened.",
                    e);
        }
        return world.trace;
    }

    private static Path write(long seed, List<String> lines) {
        try {
            return Files.write(Path.of("target", "seed-" + seed + ".txt"), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
