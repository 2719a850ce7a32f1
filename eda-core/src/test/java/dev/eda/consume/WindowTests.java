package dev.eda.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.spi.EngineClock;
import dev.eda.spi.ManualPlatform;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WindowTests {

    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final ManualPlatform platform = new ManualPlatform();
    private final AtomicInteger wakeUps = new AtomicInteger();
    private final Window window = new Window(new Workers(new EngineClock(platform)), wakeUps::incrementAndGet);

    @Test
    void itAcknowledgesUpToTheLowestUnfinishedEventInAnyOrder() {
        List<Window.Slot> slots = add(200);
        TreeSet<Integer> unfinished =
                new TreeSet<>(IntStream.range(0, 200).boxed().toList());
        List<Integer> order = new ArrayList<>(unfinished);
        Collections.shuffle(order, new Random(1));
        long acknowledged = -1;

        for (Integer position : order) {
            run(slots.get(position));
            unfinished.remove(position);
            acknowledged = Math.max(acknowledged, window.takeFinished());

            assertThat(acknowledged).isEqualTo(unfinished.isEmpty() ? 199 : unfinished.first() - 1);
        }
    }

    @Test
    void aFullOneWakesTheConsumerOnceWhenHalfIsDone() {
        List<Window.Slot> slots = add(1_000);
        assertThat(window.hasRoom()).isFalse();

        slots.subList(0, 499).forEach(this::run);
        assertThat(wakeUps).hasValue(0);
        slots.subList(499, 600).forEach(this::run);

        assertThat(wakeUps).hasValue(1);
        assertThat(window.hasRoom()).isTrue();
    }

    @Test
    void drainingFinishesWhatIsBelowABegunEventAndNothingAbove() {
        List<Window.Slot> slots = add(3);
        run(slots.get(1));

        assertThat(window.drain(TIMEOUT)).isFalse();
        assertThat(window.begin(slots.get(2))).isFalse();
        run(slots.get(0));

        assertThat(window.drain(TIMEOUT)).isTrue();
        assertThat(window.takeFinished()).isOne();
    }

    @Test
    void drainingLetsNothingBeginAfterItsTimeout() {
        List<Window.Slot> slots = add(2);
        run(slots.get(1));
        window.drain(TIMEOUT);

        platform.advance(TIMEOUT);

        assertThat(window.drain(TIMEOUT)).isTrue();
        assertThat(window.begin(slots.get(0))).isFalse();
        assertThat(window.takeFinished()).isEqualTo(-1);
    }

    private List<Window.Slot> add(int count) {
        return IntStream.range(0, count)
                .mapToObj(position -> window.add(position, 10))
                .toList();
    }

    private void run(Window.Slot slot) {
        assertThat(window.begin(slot)).isTrue();
        window.end(slot);
    }
}
