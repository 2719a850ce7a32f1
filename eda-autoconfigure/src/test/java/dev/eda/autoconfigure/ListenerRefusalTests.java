package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaEvent;
import dev.eda.EdaHeader;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

class ListenerRefusalTests extends BusTestSupport {

    /** Marks a bean that must stop the start, with words that the error must hold. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface Refused {
        String value();
    }

    static Stream<Class<?>> beans() {
        return Arrays.stream(ListenerRefusalTests.class.getDeclaredClasses())
                .filter(type -> type.isAnnotationPresent(Refused.class));
    }

    @ParameterizedTest
    @MethodSource("beans")
    void namesTheMethodAndTheRemedy(Class<?> bean) {
        assertThatThrownBy(() -> start(WithTransactions.class, bean))
                .isInstanceOf(EdaConfigurationException.class)
                .hasMessageContainingAll(
                        bean.getName() + ".on(",
                        bean.getAnnotation(Refused.class).value());
    }

    @EdaEvent(type = "a", aliases = "old")
    record First() {}

    @EdaEvent(type = "b", aliases = "old")
    record Second() {}

    @Refused("Name the event types")
    static class NoPattern {
        @EdaListener
        void on(EventEnvelope event) {}
    }

    @Refused("[ without a ]")
    static class BadPattern {
        @EdaListener("a[")
        void on() {}
    }

    @Refused("app.missing")
    static class UnknownPlaceholder {
        @EdaListener("${app.missing}")
        void on() {}
    }

    @Refused("add @EdaHeader")
    static class TextPayload {
        @EdaListener("t")
        void on(String text) {}
    }

    @Refused("two payload parameters")
    static class TwoPayloads {
        @EdaListener
        void on(Placed a, First b) {}
    }

    @Refused("Take it as a String")
    static class BadHeaderType {
        @EdaListener("t")
        void on(@EdaHeader("h") Placed header) {}
    }

    @Refused("List<EventEnvelope>")
    static class BatchWithHeader {
        @EdaListener
        void on(List<Placed> batch, @EdaHeader("h") String header) {}
    }

    @Refused("instance method")
    static class StaticMethod {
        @EdaListener("t")
        static void on() {}
    }

    @Refused("Remove @Async")
    static class AsyncMethod {
        @Async
        @EdaListener("t")
        void on() {}
    }

    @Refused("Block on it")
    static class Reactive {
        @EdaListener("t")
        Mono<Void> on() {
            return Mono.empty();
        }
    }

    @Refused("private or final")
    @Transactional
    static class FinalBehindProxy {
        @EdaListener("t")
        final void on() {}
    }

    @Refused("Use plain @Transactional")
    static class OwnTransaction {
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @EdaListener("t")
        void on() {}
    }

    @Refused("which transaction manager")
    static class UnknownManager {
        @Transactional("other")
        @EdaListener("t")
        void on() {}
    }

    @Refused("Correct its condition")
    static class BrokenCondition {
        @EdaListener(value = "t", condition = "1 +")
        void on() {}
    }

    @Refused("#evnt")
    static class UnknownVariable {
        @EdaListener(value = "t", condition = "#evnt != null")
        void on() {}
    }

    @Refused("@nobody")
    static class UnknownBean {
        @EdaListener(value = "t", condition = "@nobody.ok()")
        void on() {}
    }

    @Refused("payload.total")
    static class UnknownProperty {
        @EdaListener(value = "t", condition = "total > 1")
        void on() {}
    }

    @Refused("heder")
    static class UnknownMethod {
        @EdaListener(value = "t", condition = "heder('x').present")
        void on() {}
    }

    @Refused("compare with ==")
    static class Assignment {
        @EdaListener(value = "t", condition = "payload.total = 1")
        void on() {}
    }

    @Refused("0 or more")
    static class NegativeRetries {
        @EdaListener(value = "t", retries = -1)
        void on() {}
    }

    @Refused("5ms or 5s")
    static class DelayWithoutUnit {
        @EdaListener(value = "t", retryDelay = "5")
        void on() {}
    }

    @Refused("start = EARLIEST")
    static class GroupWithoutStart {
        @EdaListener(value = "t", group = "g")
        void on() {}
    }

    @Refused("add the group")
    static class StartWithoutGroup {
        @EdaListener(value = "t", start = EdaListener.Start.LATEST)
        void on() {}
    }

    @Refused("no group")
    static class BroadcastInGroup {
        @EdaListener(value = "t", broadcast = true, group = "g")
        void on() {}
    }

    @Refused("make them agree")
    static class Disagreeing {
        @EdaListener("a")
        @EdaListener(value = "b", retries = 1)
        void on() {}
    }

    @Refused("can match the same event")
    static class Overlapping {
        @EdaListener("*.placed")
        void on() {}

        @EdaListener
        void on(Placed event) {}
    }

    @Refused("share the id 'x'")
    static class SharedId {
        @EdaListener(value = "a", id = "x")
        void on() {}

        @EdaListener(value = "b", id = "x")
        void other() {}
    }

    @Refused("already taken")
    static class AliasInUse {
        @EdaListener(value = "a", id = "x")
        void first() {}

        @EdaListener(value = "b", aliases = "x")
        void on() {}
    }

    @Refused("Keep the alias in only one")
    static class AmbiguousTypeAlias {
        @EdaListener
        void on(First event) {}

        @EdaListener
        void on(Second event) {}
    }

    static class One {
        @EdaListener(value = "t", id = "same")
        void on() {}
    }

    static class Two extends One {}

    @Test
    void namesBothBeansThatShareAnId() {
        assertThatThrownBy(() -> start(One.class, Two.class)).hasMessageContainingAll("'same'", "One.on()", "Two.on()");
    }

    @Test
    void keepsRefusingABeanThatIsOnlySeenAfterTheStart() {
        context.registerBean("late", Object.class, BadPattern::new, bean -> bean.setLazyInit(true));
        start();
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> context.getBean("late")).hasRootCauseInstanceOf(EdaConfigurationException.class);
        }
    }

    static class NotInInterface implements Runnable {
        @Override
        public void run() {}

        @EdaListener("t")
        public void on() {}
    }

    @Test
    void refusesAMethodThatAJdkProxyHides() {
        context.registerBean("proxied", Object.class, () -> new ProxyFactory(new NotInInterface()).getProxy());
        assertThatThrownBy(this::start)
                .hasMessageContainingAll("NotInInterface.on()", "Declare the method in an interface");
    }
}
