package dev.eda.consume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WindowTests {

    private final AtomicInteger wakeUps = new AtomicInteger();
    private final Window window =
            new Window(new Workers(new EngineClock(new ManualPlatform())), wakeUps::incrementAndGet);

    @Test
    void itAcknowledgesUpToTheLowestUnfinishedEventInAnyOrder() {
        List<Window.Slot> slots = add(IntStream.range(0, 600).map(slot -> slot / 3));
        TreeSet<Integer> unfinished =
                new TreeSet<>(IntStream.range(0, 600).boxed().toList());
        List<Integer> order = new ArrayList<>(unfinished);
        Collections.shuffle(order, new Random(1));

        long acknowledged = -1;
        for (Integer index : order) {
            run(slots.get(index));
            unfinished.remove(index);
            acknowledged = Math.max(acknowledged, window.takeFinished());

            assertThat(acknowledged).isEqualTo(unfinished.isEmpty() ? 199 : unfinished.first() / 3 - 1);
        }
    }

    @Test
    void aFullOneWakesTheConsumerOnceWhenHalfIsDone() {
        List<Window.Slot> slots = add(IntStream.range(0, 1_000));
        assertThat(window.hasRoom()).isFalse();

        slots.subList(0, 499).forEach(this::run);
        assertThat(wakeUps).hasValue(0);

        slots.subList(499, 600).forEach(this::run);
        assertThat(wakeUps).hasValue(1);
        assertThat(window.hasRoom()).isTrue();
    }

    @Test
    void eventsThatAreBeingParkedMakeRoomAndAreNotAcknowledgedYet() {
        List<Window.Slot> slots = add(IntStream.range(0, 1_000));

        slots.forEach(slot -> window.leave(slot, () -> {}));

        assertThat(window.hasRoom()).isTrue();
        assertThat(window.bytes()).isEqualTo(10_000);
        assertThat(window.takeFinished()).isEqualTo(-1);
    }

    /** Otherwise the consumer could park the later events of its key first. */
    @Test
    void anEventCountsAsWaitingUntilItHasItsPlaceAmongTheRows() {
        List<Window.Slot> slots = add(IntStream.range(0, 1_000));
        AtomicBoolean hadRoom = new AtomicBoolean(true);

        window.leave(slots.get(0), () -> hadRoom.set(window.hasRoom()));

        assertThat(hadRoom).isFalse();
        assertThat(window.hasRoom()).isTrue();
    }

    @Test
    void anyNumberOfEventsPassOneThatIsStuck() {
        Window.Slot stuck = add(IntStream.of(0)).get(0);

        IntStream.rangeClosed(1, 100_000).forEach(position -> {
            window.skip(position);
            assertThat(window.takeFinished()).isEqualTo(-1);
        });
        assertThat(window.hasRoom()).isTrue();

        run(stuck);
        assertThat(window.takeFinished()).isEqualTo(100_000);
    }

    @Test
    void drainingFinishesWhatIsBelowABegunEventAndNothingAbove() {
        List<Window.Slot> slots = add(IntStream.range(0, 3));
        run(slots.get(1));

        assertThat(window.drain()).isFalse();
        assertThat(window.begin(slots.get(2))).isFalse();
        assertThat(window.leave(slots.get(2), () -> fail("It must not be parked")))
                .isFalse();
        run(slots.get(0));

        assertThat(window.drain()).isTrue();
        assertThat(window.takeFinished()).isOne();
    }

    @Test
    void aFailureLetsNothingMoreBegin() {
        List<Window.Slot> slots = add(IntStream.range(0, 2));
        run(slots.get(1));

        window.fail(new IllegalStateException());

        assertThat(window.begin(slots.get(0))).isFalse();
        assertThat(window.drain()).isTrue();
        assertThat(window.takeFinished()).isEqualTo(-1);
    }

    private List<Window.Slot> add(IntStream positions) {
        List<Window.Slot> slots = new ArrayList<>();
        positions.forEach(position -> window.add(position, 10, null, slot -> {
            slots.add(slot);
            return null;
        }));
        return slots;
    }

    private void run(Window.Slot slot) {
        assertThat(window.begin(slot)).isTrue();
        window.finish(slot);
        window.end();
    }
}
