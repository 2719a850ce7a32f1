package dev.eda.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.MessageKey;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class EventClassTests {

    record OrderId(long value) {}

    record TenantsOrder(String tenant, OrderId order) {}

    @EdaEvent(type = "keyed")
    record Keyed(@EventKey Object id) {}

    @EdaEvent(type = "two")
    record TwoKeys(@EventKey String a, @EventKey String b) {}

    @EdaEvent(type = "derived")
    record Derived(String tenant, int number) {
        @EventKey
        MessageKey key() {
            return MessageKey.of(tenant, tenant + number);
        }
    }

    private static MessageKey keyOf(Object event) {
        return EventClass.of(event.getClass()).keyOf(event);
    }

    @Test
    void readsKeysThatSurviveRenamingAClass() {
        assertThat(keyOf(new Keyed(new OrderId(7)))).isEqualTo(MessageKey.of("7"));
        assertThat(keyOf(new Keyed(new TenantsOrder("a:b", new OrderId(7))))).isEqualTo(MessageKey.of("a\\:b:7"));
        assertThat(keyOf(new Keyed(ChronoUnit.HALF_DAYS))).isEqualTo(MessageKey.of("HALF_DAYS"));
        assertThat(keyOf(new Derived("t", 1))).isEqualTo(MessageKey.of("t", "t1"));
    }

    @Test
    void refusesAKeyThatWouldNotOrderAnything() {
        for (Object key : Arrays.asList(null, "", new Object(), new byte[1])) {
            assertThatThrownBy(() -> keyOf(new Keyed(key)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("Keyed.id");
        }
        assertThatThrownBy(() -> EventClass.of(TwoKeys.class)).hasMessageContaining("more than one @EventKey");
    }
}
