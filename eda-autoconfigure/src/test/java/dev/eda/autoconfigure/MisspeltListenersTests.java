package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class MisspeltListenersTests extends BusTestSupport {

    static class Ears {
        @EdaListener
        void typed(Placed event) {}

        @EdaListener(value = "order.*", destinations = "orders")
        void right(EventEnvelope event) {}

        @EdaListener(value = "anything", destinations = "legacy")
        void configured(EventEnvelope event) {}

        @EdaListener("order.plased")
        void type(EventEnvelope event) {}

        @EdaListener("Order.*")
        void pattern(EventEnvelope event) {}

        @EdaListener(destinations = "order")
        void destination(Placed event) {}
    }

    @Test
    void namesWhatMatchesNothingWithTheNearestName(CapturedOutput output) {
        set("eda.destinations.legacy.partitions=2");
        start(Ears.class);

        assertThat(output.getOut().lines().filter(line -> line.contains("The listener ears.")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("ears.destination", "'order'", "Did you mean 'orders'?"),
                        line -> assertThat(line).contains("ears.pattern", "'Order.*'", "Did you mean 'order.placed'?"),
                        line -> assertThat(line)
                                .contains("ears.type", "'order.plased'", "Did you mean 'order.placed'?"));
    }
}
