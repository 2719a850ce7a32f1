package dev.eda.brokers;

import static dev.eda.brokers.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaOperations;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Steps;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operations whose effect is on the broker. */
interface OperationScenarios extends BrokerScenarios {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void resetsAGroupToATimeWhereTheBrokerKeepsHistory(boolean database) {
        String[] settings = database ? new String[] {site().withDatabase()} : new String[0];
        App app = start(Steps.class, settings);
        EdaOperations operations = app.bean(EdaOperations.class);
        app.publish("a", 1);
        app.awaitIdle();
        Instant between = Instant.now().plusMillis(1);
        soon().until(() -> Instant.now().isAfter(between.plusMillis(1)));
        app.publish("a", 2, 3);
        app.awaitIdle();
        if (server().provider().matches("rabbitmq|nats")) {
            assertThatThrownBy(() -> operations.reset("app", between)).hasMessageContaining("keeps no events");
            return;
        }

        assertThat(operations.reset("app", between).completion().join().error()).isNull();

        app.awaitIdle();
        assertThat(app.probe.handled("a")).containsExactly(1, 2, 3, 2, 3);
    }

    @Test
    default void retiresAGroupWithItsBacklogOnceItHasStopped() {
        App app = start(Steps.class, "eda.destinations.steps.partitions=1");
        App other = start(Steps.class, "eda.group=other");
        other.probe.failsOn(step -> true);
        app.publish("a", 1);
        soon().until(() -> other.dead().size() == 1);
        EdaOperations operations = app.bean(EdaOperations.class);
        assertThatThrownBy(() -> operations.retireGroup("other")).hasMessageContaining("has a running instance");
        other.close();
        app.publish("a", 2, 3);
        app.awaitIdle();
        App asking = start(Steps.class, "eda.group=other", "eda.consumers.enabled=false");
        assertThatThrownBy(() -> start(
                        Steps.class,
                        "eda.group=other",
                        "eda.provider=memory",
                        "eda.destinations.x.provider=" + server().provider()))
                .hasStackTraceContaining("3 of its events");

        assertThat(operations.retireGroup("other").completion().join().error()).isNull();

        assertThat(asking.dead()).isEmpty();
        start(
                Steps.class,
                "eda.group=other",
                "eda.provider=memory",
                "eda.destinations.x.provider=" + server().provider());
    }
}
