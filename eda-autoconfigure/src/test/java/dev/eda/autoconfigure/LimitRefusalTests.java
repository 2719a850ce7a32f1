package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.listener.FlowControls;
import dev.eda.listener.ListenerHost;
import dev.eda.spi.Rate;
import dev.eda.spi.Subscriber;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a listener's limits may be written, and which of them stop the start. */
class LimitRefusalTests extends BusTestSupport {

    static class Listeners {
        @EdaListener(id = "one", timeout = "${timeout:}", rate = "${rate:}", debounce = "${debounce:}")
        void one(Placed event) {}

        @EdaListener(id = "many", maxWait = "${wait:}")
        void many(List<Placed> events) {}

        @EdaListener(id = "unordered", ordered = false)
        void unordered(Placed event) {}

        @EdaListener(id = "command", value = "ship", destinations = "eda-commands")
        void command() {}
    }

    static class Overloads {
        @EdaListener(debounce = "1s")
        void on(Placed event) {}

        @EdaListener("other")
        void on(EventEnvelope event) {}
    }

    static class NoSlots {
        @EdaListener(concurrency = 0)
        void on(Placed event) {}
    }

    static class Host implements ListenerHost {
        @Override
        public boolean adopts(Class<?> beanType, Subscriber listeners) {
            return true;
        }
    }

    private void assertRefused(String remedy, Class<?>... beans) {
        assertThatThrownBy(() -> start(beans))
                .hasStackTraceContaining(EdaConfigurationException.class.getName())
                .hasStackTraceContaining(remedy);
    }

    @ParameterizedTest
    @CsvSource({"10/s, 100000", "600 / min, 100000", "10 Per Second, 100000", "0.5/s, 2000000", "100/5 mins, 3000000"})
    void readsARateAsPeopleWriteIt(String rate, long intervalMicros) {
        assertThat(FlowControls.read(null, null, rate, null, null, null, null, null)
                        .rate())
                .isEqualTo(new Rate(intervalMicros));
    }

    @ParameterizedTest
    @CsvSource({
        "timeout=30, Give timeout a unit",
        "rate=fast, such as 10/s",
        "debounce=-1s, Set debounce to",
        "wait=soon, Write maxWait as a duration",
        "eda.timeout=0, 1ms or more",
        "eda.listeners.one.timeout=0s, 1ms or more",
        "eda.listeners.one.concurrency=0, 1 or more",
        "eda.listeners.one.rate=10, such as 10/s",
        "eda.listeners.one.rate=0/s, more than 0",
        "eda.listeners.one.rate=1/0s, more than 0",
        "eda.listeners.one.max-batch=10, take a List",
        "eda.listeners.one.maxWait=1s, take a List",
        "eda.listeners.one.share-commit=true, has a commit to share",
        "eda.listeners.many.max-batch=0, between 1 and",
        "eda.listeners.many.debounce=1s, take one event",
        "eda.listeners.unordered.debounce=1s, ordered = false",
        "eda.listeners.command.debounce=1s, has to get every one"
    })
    void refusesWithARemedy(String property, String remedy) {
        set(property);
        assertRefused(remedy, Listeners.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rate=1/s", "eda.listeners.one.concurrency=2", "eda.listeners.many.max-batch=2"})
    void refusesLimitsThatAProjectorWouldIgnore(String property) {
        set(property);
        assertRefused("at its own pace", Listeners.class, Host.class);
    }

    @Test
    void refusesOverloadsThatDifferInTheirDebounce() {
        assertRefused("Make them agree", Overloads.class);
    }

    @Test
    void refusesAConcurrencyOfZero() {
        assertRefused("Set concurrency to 1 or more", NoSlots.class);
    }
}
