package dev.eda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.codec.Payloads;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.ParameterizedTypeReference;
import tools.jackson.databind.json.JsonMapper;

class PayloadTests {

    record Line(String sku, int count) {}

    record Cart(List<Line> lines) {}

    private final Payloads payloads = new Payloads(JsonMapper.shared());

    private EventEnvelope published(Object payload) {
        return EventEnvelope.builder("d", "t")
                .payload(payloads.capture(payload))
                .build();
    }

    @Test
    void sharesOnlyWhatCannotChange() {
        Cart fixed = new Cart(List.of(new Line("a", 1)));
        // The first instance of a class is read back.
        assertThat(published(fixed).payloadAs(Cart.class)).isEqualTo(fixed);
        assertThat(published(fixed).payloadAs(Cart.class)).isSameAs(fixed);

        List<Line> lines = new ArrayList<>(fixed.lines());
        EventEnvelope event = published(new Cart(Collections.unmodifiableList(lines)));
        lines.clear();
        event.payloadAs(Cart.class).lines().clear();
        assertThat(event.payloadAs(Cart.class)).isEqualTo(fixed);
    }

    @Test
    void showsNumbersAsJsonWould() {
        assertThat(published(Map.of("d", 0.1, "money", new BigDecimal("10.50"), "small", 1L, "big", 1L << 40))
                        .payload())
                .isEqualTo(Map.of(
                        "d", new BigDecimal("0.1"), "money", new BigDecimal("10.50"), "small", 1, "big", 1L << 40));
    }

    @Test
    void isUnmodifiableAtEveryLevel() {
        for (Object payload :
                List.of(new Cart(List.of(new Line("a", 1))), Map.of("lines", new ArrayList<>(List.of(1))))) {
            List<?> lines = (List<?>) published(payload).payload().get("lines");
            assertThatThrownBy(lines::clear).isInstanceOf(UnsupportedOperationException.class);
        }
    }

    @Test
    void readsPathsAndGenericTypes() {
        EventEnvelope event = published(new Cart(List.of(new Line("a", 1))));
        assertThat(event.payloadAs("lines.0", Line.class)).isEqualTo(new Line("a", 1));
        assertThat(event.payloadAs("lines.0.count", long.class)).isEqualTo(1L);
        assertThat(event.payloadAs(new ParameterizedTypeReference<Map<String, List<Line>>>() {}))
                .isEqualTo(Map.of("lines", List.of(new Line("a", 1))));
        assertThatThrownBy(() -> event.payloadAs("lines.1.sku", String.class))
                .hasMessage("The payload has no value at 'lines.1.sku'");
    }

    @Test
    void namesThePlaceButNotTheValueThatDoesNotFit() {
        EventEnvelope event = published(Map.of("lines", List.of(Map.of("sku", "a", "count", "secret"))));
        assertThatThrownBy(() -> event.payloadAs(Cart.class))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("lines.0.count")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void refusesWhatIsNotAJsonObject() {
        Map<String, Object> ring = new HashMap<>();
        ring.put("self", ring);
        for (Object payload : List.of("text", 1, List.of(1), new byte[1], ring)) {
            assertThatThrownBy(() -> published(payload)).isInstanceOf(EventSerializationException.class);
        }
    }
}
