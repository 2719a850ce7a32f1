package dev.eda.brokers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.test.conformance.Step;
import dev.eda.testbed.BrokerServer;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A listener that changes groups, and an application that changes its name, while events wait on a broker. */
class GroupChangeTests {

    @RegisterExtension
    final Site site = new Site();

    record Slow(Site.App app) {
        @EdaListener(id = "steps", group = "slow", start = EdaListener.Start.EARLIEST)
        void on(Step step, EventEnvelope event) {
            app.heard.add(event);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "redis", "nats"})
    void aListenerGoesOnWhereItWas(String provider) {
        BrokerServer server = BrokerServer.shared(provider);
        handleTwoAndLeaveTwo(server, site.withDatabase());

        Site.App moved = site.start(server, List.of(Slow.class), site.withDatabase());
        moved.publish("a", 5);
        moved.awaitIdle();

        assertThat(Site.numbers(moved.heard)).containsExactly(3, 4, 5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "redis", "nats"})
    void aRenameIsRefusedUntilItNamesItsFormerGroup(String provider) {
        BrokerServer server = BrokerServer.shared(provider);
        handleTwoAndLeaveTwo(server, site.withDatabase());

        assertThatException()
                .isThrownBy(() -> site.start(
                        server, List.of(Site.Steps.class), site.withDatabase(), "spring.application.name=shop"))
                .withStackTraceContaining("eda.former-groups=app");
        assertGoesOnAfterTheRename(server, site.withDatabase());
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "redis", "nats"})
    void aFormerGroupIsTakenOverWithoutADatabaseToo(String provider) {
        BrokerServer server = BrokerServer.shared(provider);
        handleTwoAndLeaveTwo(server, "eda.retries=0");

        assertGoesOnAfterTheRename(server, "eda.retries=0");
    }

    private void handleTwoAndLeaveTwo(BrokerServer server, String property) {
        try (Site.App app = site.start(server, List.of(Site.Steps.class), property)) {
            app.publish("a", 1, 2);
            app.awaitIdle();
        }
        try (Site.App app = site.start(server, List.of(), property, "eda.consumers.enabled=false")) {
            app.publish("a", 3, 4);
            app.awaitIdle();
        }
    }

    private void assertGoesOnAfterTheRename(BrokerServer server, String property) {
        Site.App renamed = site.start(
                server, List.of(Site.Steps.class), property, "spring.application.name=shop", "eda.former-groups=app");
        renamed.awaitIdle();
        assertThat(renamed.probe.handled("a")).containsExactly(3, 4);
    }
}
