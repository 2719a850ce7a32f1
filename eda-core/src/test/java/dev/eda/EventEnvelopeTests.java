package dev.eda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventEnvelopeTests {

    private static EventEnvelope.Builder order() {
        return EventEnvelope.builder("orders", "order.placed");
    }

    @Test
    void hasAStableUuidOfItsOwn() {
        EventEnvelope event = order().build();
        assertThat(UUID.fromString(event.eventId()).version()).isEqualTo(7);
        assertThat(event.toBuilder().build().eventId())
                .isEqualTo(event.eventId())
                .isNotEqualTo(order().build().eventId());
    }

    @Test
    void addsHeadersToACopy() {
        EventEnvelope event = order().header("a", "1").build();
        assertThat(event.withHeaders(Map.of("a", "2", "b", "3")).headers()).isEqualTo(Map.of("a", "2", "b", "3"));
        assertThat(event.headers()).isEqualTo(Map.of("a", "1"));
        assertThatThrownBy(() -> event.headers().clear()).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void readsTypedHeadersWithoutQuotingABadOne() {
        EventEnvelope event = order().headers(Map.of(
                        "n",
                        " 42 ",
                        "wait",
                        "PT2S",
                        "day",
                        "2027-01-31",
                        "at",
                        "2027-01-31T09:30:00+01:00",
                        "card",
                        "secret"))
                .build();
        assertThat(event.header("n", int.class)).contains(42);
        assertThat(event.header("N", Integer.class)).isEmpty();
        assertThat(event.header("wait", Duration.class)).contains(Duration.ofSeconds(2));
        assertThat(event.header("day", LocalDate.class)).contains(LocalDate.of(2027, 1, 31));
        assertThat(event.header("at", Instant.class)).contains(Instant.parse("2027-01-31T08:30:00Z"));
        assertThatThrownBy(() -> event.header("card", UUID.class))
                .isInstanceOf(EventSerializationException.class)
                .hasMessage("The header 'card' can't be read as UUID")
                .hasNoCause();
    }

    @Test
    void goesThroughAMapAndBack() {
        EventEnvelope event = order().eventId("e1")
                .timestamp(Instant.EPOCH)
                .key(MessageKey.of("p", "c"))
                .version(2)
                .header("h", "v")
                .payload(Map.of("n", 1))
                .build();
        assertThat(event.toMap())
                .isEqualTo(Map.of(
                        "eventType",
                        "order.placed",
                        "destination",
                        "orders",
                        "eventId",
                        "e1",
                        "timestamp",
                        "1970-01-01T00:00:00Z",
                        "key",
                        "p",
                        "compactionKey",
                        "c",
                        "version",
                        2,
                        "headers",
                        Map.of("h", "v"),
                        "payload",
                        Map.of("n", 1)));
        assertThat(EventEnvelope.fromMap(event.toMap())).isEqualTo(event).hasSameHashCodeAs(event);
        assertThat(event).hasToString("event e1 (order.placed on orders)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"eventType", "destination", "eventId", "timestamp", "payload"})
    void namesTheFieldThatAMapLacks(String field) {
        Map<String, Object> map = order().build().toMap();
        map.remove(field);
        assertThatThrownBy(() -> EventEnvelope.fromMap(map))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("'" + field + "' is missing");
    }

    @Test
    void refusesNamesThatAStoreCouldNotHold() {
        for (String name : List.of("", " ", "a\nb", "a\0", "\uD83D", "x".repeat(256))) {
            assertThatThrownBy(() -> EventEnvelope.builder("d", name)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> MessageKey.of(name)).isInstanceOf(IllegalArgumentException.class);
        }
        assertThat(EventEnvelope.builder("d", "Bestellung geändert 😀").build().eventType())
                .isEqualTo("Bestellung geändert 😀");
    }
}
