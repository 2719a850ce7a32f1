package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.engine.Engine;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.jdbc.log.EventLog;
import dev.eda.store.FilteringReceiver;
import dev.eda.test.conformance.Rig;
import dev.eda.transport.Assignments;
import dev.eda.transport.Membership;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UnwantedEventsTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private static List<Received> readOn(Receiver receiver, Set<Partition> partitions) {
        List<Received> all = new ArrayList<>();
        do {
            all.addAll(receiver.poll(partitions, Duration.ofMillis(10)));
        } while (!receiver.isCaughtUp());
        return all;
    }

    @ParameterizedTest
    @EnumSource
    void aGroupLeavesOutWhatItHasNoListenerForUntilItGetsOne(Databases database) {
        Rig rig = apps.rig(database);
        Database own = rig.context().getBean(EdaDatabases.class).own();
        EventLog log = apps.keep(new EventLog(
                own, "eda", Map.of(), rig.context().getBean(Engine.class).workers()));
        FilteringReceiver receiver = (FilteringReceiver)
                apps.keep(log.open(new Membership("reader", EdaListener.Start.EARLIEST, false), Assignments.IGNORED));
        Set<Partition> partitions = IntStream.range(0, 16)
                .mapToObj(number -> new Partition("log", number))
                .collect(Collectors.toSet());
        AtomicBoolean wanted = new AtomicBoolean();
        receiver.readOnly(() -> (destination, eventType) -> wanted.get());
        receiver.unwanted("dü", "t");
        Runnable publish = () -> {
            rig.events().publish("dü", "t", Map.of());
            rig.events().publish("dü", "T", Map.of());
            rig.events().publish("Dü", "t", Map.of());
            rig.bus().awaitIdle();
        };

        publish.run();
        assertThat(readOn(receiver, partitions))
                .extracting(
                        event -> event.message().destination() + event.message().eventType())
                .containsExactly("düT", "Düt");

        wanted.set(true);
        publish.run();
        assertThat(readOn(receiver, partitions)).hasSize(3);
    }

    @Test
    void aListenerThatIsAddedLaterGetsEventsOfAKindThatWasLeftOut() {
        Rig rig = apps.rig(Databases.H2);
        rig.events().publish("d", "late", Map.of("n", 1));
        rig.bus().awaitIdle();
        Queue<Object> heard = new ConcurrentLinkedQueue<>();

        apps.keep(rig.events()
                .subscribe("late", event -> heard.add(event.payload().get("n"))));
        rig.events().publish("d", "late", Map.of("n", 2));
        rig.bus().awaitIdle();

        assertThat(heard).containsExactly(2);
    }
}
