package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterStore;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventPublisher;
import dev.eda.EventSerializer;
import dev.eda.listener.EdaListenerPostProcessor;
import dev.eda.listener.ListenerRegistry;
import dev.eda.publish.Transactions;
import dev.eda.workers.EngineClock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.EmptyTargetSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.SmartLifecycle;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
class EdaAutoConfigurationTests extends BusTestSupport {

    static class Hearing extends Recording {
        @EdaListener("*")
        void on(EventEnvelope event) {
            saw(event.payload());
        }
    }

    @Test
    void startsFromTheStarterAloneAndSaysThatEventsAreNotDurable(CapturedOutput log) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(EdaAutoConfiguration.class))
                .withPropertyValues("spring.application.name=shop")
                .withBean(Seen.class)
                .withBean(Hearing.class)
                .run(started ->
                        assertThat(started).hasSingleBean(EventPublisher.class).doesNotHaveBean(JsonMapper.class));
        assertThat(log)
                .containsOnlyOnce("EDA started: provider memory, group shop, 1 listener. Events are not durable")
                .doesNotContain("WARN");
    }

    @Test
    void backsOffForTheApplicationsOwnBeans() {
        List<Class<?>> types =
                List.of(EventPublisher.class, EventSerializer.class, DeadLetters.class, DeadLetterStore.class);
        types.forEach(this::registerStub);
        context.registerBean("ownEngineClock", EngineClock.class);
        context.registerBean("ownListenerRegistry", ListenerRegistry.class);
        context.registerBean("ownTransactions", Transactions.class);
        context.registerBean("ownEdaListenerPostProcessor", EdaListenerPostProcessor.class);
        start();
        Stream.concat(
                        types.stream(),
                        Stream.of(
                                EngineClock.class,
                                ListenerRegistry.class,
                                Transactions.class,
                                EdaListenerPostProcessor.class))
                .forEach(type ->
                        assertThat(context.getBeanNamesForType(type)).containsExactly("own" + type.getSimpleName()));
    }

    private <T> void registerStub(Class<T> type) {
        context.registerBean(
                "own" + type.getSimpleName(),
                type,
                () -> ProxyFactory.getProxy(type, EmptyTargetSource.forClass(type)));
    }

    record Named(String firstName) {}

    @Test
    void shapesPayloadsWithBootsJacksonSettings() {
        set("spring.jackson.property-naming-strategy=SNAKE_CASE");
        start(Hearing.class).publish("d", "t", new Named("a"));
        assertThat(seen.all).containsExactly(Map.of("first_name", "a"));
    }

    @Test
    void stopsListenersBeforeTheWebServerAndPublishingBetweenItAndTheExecutors() {
        start();
        assertThat(context.getBean("edaConsumingLifecycle", SmartLifecycle.class)
                        .getPhase())
                .isGreaterThan(Integer.MAX_VALUE - 1024);
        assertThat(context.getBean("edaPublishingLifecycle", SmartLifecycle.class)
                        .getPhase())
                .isStrictlyBetween(Integer.MAX_VALUE / 2, Integer.MAX_VALUE - 2048);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "executor"})
    void canBePausedAndRestarted(String provider) {
        set("eda.provider=" + provider);
        start(Hearing.class);
        context.pause();
        assertThatThrownBy(() -> publish("t")).isInstanceOf(EventPublishException.class);
        context.restart();
        publish("t");
        awaitSeen(Map.of());
    }

    @Test
    void givesAChildContextAPublisherThatReachesItsListeners() {
        start();
        new ApplicationContextRunner()
                .withParent(context)
                .withConfiguration(AutoConfigurations.of(EdaAutoConfiguration.class))
                .withBean(Hearing.class)
                .run(child -> child.getBean(EventPublisher.class).publish("d", "t", Map.of("n", 1)));
        assertThat(seen.all).containsExactly(Map.of("n", 1));
    }
}
