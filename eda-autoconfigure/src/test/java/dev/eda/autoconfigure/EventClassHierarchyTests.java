package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventSerializationException;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Events that are published as a subclass, or heard through an interface. */
class EventClassHierarchyTests extends BusTestSupport {

    @EdaEvent(type = "parcel.sent")
    static class Sent {
        String id = "p1";
    }

    static class SentByAir extends Sent {
        String flight = "LH1";
    }

    static class Parcels extends Recording {
        @EdaListener
        void on(Sent event) {
            saw(event);
        }
    }

    @Test
    void aSubclassArrivesAsItself() {
        EventPublisher events = start(Parcels.class);
        SentByAir byAir = new SentByAir();
        byAir.flight = "AF2";

        events.publish(byAir);
        events.publish(
                EventEnvelope.builder("events", "parcel.sent").payload(byAir).build());
        events.publish("events", "parcel.sent", byAir);

        assertThat(seen.all)
                .hasSize(3)
                .allSatisfy(heard -> assertThat(heard)
                        .isInstanceOf(SentByAir.class)
                        .usingRecursiveComparison()
                        .isEqualTo(byAir));
    }

    @Test
    void theHeaderNamesNoClassButASubclassThatIsThere() {
        EventPublisher events = start(Parcels.class);

        for (String name : List.of("com.example.Missing", Thread.class.getName())) {
            events.publish("events", "parcel.sent", Map.of("id", "p2"), Map.of(EventClass.CLASS_HEADER, name));
        }
        events.publish("events", "parcel.sent", new Sent(), Map.of(EventClass.CLASS_HEADER, SentByAir.class.getName()));

        assertThat(seen.all).hasSize(3).allMatch(heard -> heard.getClass() == Sent.class);
    }

    @Test
    void anAnonymousSubclassArrivesAsItsSuperclassUnlessItAddsData() {
        EventPublisher events = start(Parcels.class);

        events.publish(new Sent() {});
        assertThatThrownBy(() -> events.publish(new Sent() {
                    @SuppressWarnings("unused")
                    final String extra = "x";
                }))
                .isInstanceOf(EventSerializationException.class);

        assertThat(seen.all).hasSize(1);
    }

    interface Notice {}

    @EdaEvent(type = "notice.late")
    record Late(List<String> ids) implements Notice {}

    static class Notices extends Recording {
        @EdaListener("notice.*")
        void on(Notice notice) {
            saw(notice);
        }
    }

    @Test
    void anOpenInterfaceIsReadAsTheClassOfTheEventsType() {
        context.registerBean(EventClasses.class, () -> () -> List.of(EventClass.of(Late.class)));

        start(Notices.class).publish("events", "notice.late", Map.of("ids", List.of("a")));

        assertThat(seen.all).containsExactly(new Late(List.of("a")));
    }
}
