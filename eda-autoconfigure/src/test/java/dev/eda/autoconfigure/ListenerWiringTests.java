package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;

class ListenerWiringTests extends BusTestSupport {

    @EdaListener("audit.*")
    @Retention(RetentionPolicy.RUNTIME)
    @interface OnAudit {}

    static class Annotated extends Recording {
        @EdaListener({"a.*", "*.b"})
        @EdaListener("a.b")
        protected void repeated() {
            saw("repeated");
        }

        @OnAudit
        void meta() {
            saw("meta");
        }

        @EdaListener(value = "${app.pattern}", destinations = "${app.destinations}", id = "${app.id:fallback}")
        @SuppressWarnings("UnusedMethod")
        private void placeholders(DeliveryContext delivery) {
            saw(delivery.listenerId());
        }
    }

    @Test
    void wiresRepeatedAndMetaAnnotationsAndPlaceholdersOnAnyMethod() {
        set("app.pattern=p.?", "app.destinations=x, events");
        EventPublisher events = start(Annotated.class);
        List.of("a.b", "audit.x", "p.1", "other").forEach(this::publish);
        events.publish("elsewhere", "p.1", Map.of());
        assertThat(seen.all).containsExactly("repeated", "meta", "fallback");
    }

    static class Base extends Recording {
        @EdaListener("old")
        void on(EventEnvelope event) {}
    }

    static class Overriding extends Base {
        @Override
        @EdaListener(value = "new", retries = 1)
        void on(EventEnvelope event) {
            saw(event.eventType());
        }
    }

    @Test
    void letsAnOverrideReplaceTheAnnotation() {
        start(Overriding.class);
        List.of("old", "new").forEach(this::publish);
        assertThat(seen.all).containsExactly("new");
    }

    interface Port {
        @EdaListener("t")
        void on();
    }

    static class Advised extends Recording implements Port {
        @Override
        public void on() {
            saw("listener");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runsTheAdviceOfEitherKindOfProxy(boolean proxyClass) {
        context.registerBean(BeanNameAutoProxyCreator.class, () -> {
            BeanNameAutoProxyCreator proxies = new BeanNameAutoProxyCreator();
            proxies.setBeanNames("advised");
            proxies.setInterceptorNames("advice");
            proxies.setProxyTargetClass(proxyClass);
            return proxies;
        });
        context.registerBean(
                "advice", MethodBeforeAdvice.class, () -> (method, arguments, target) -> seen.all.add("advice"));
        start(Advised.class);
        publish("t");
        assertThat(AopUtils.isCglibProxy(context.getBean("advised"))).isEqualTo(proxyClass);
        assertThat(seen.all).containsExactly("advice", "listener");
    }

    static class Counting extends Recording {
        private int calls;

        @EdaListener("t")
        void on() {
            saw(++calls);
        }
    }

    @Scope("prototype")
    static class Prototype extends Counting {}

    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class Proxied extends Counting {}

    @ParameterizedTest
    @ValueSource(classes = {Prototype.class, Proxied.class})
    void looksUpAScopedBeanForEachDelivery(Class<?> bean) {
        start(bean);
        List.of("t", "t").forEach(this::publish);
        assertThat(seen.all).containsExactly(1, 1);
    }

    @Test
    void createsALazyBeanForItsFirstEvent() {
        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor());
        start(Counting.class);
        assertThat(context.getBeanFactory().containsSingleton("counting")).isFalse();
        List.of("t", "t").forEach(this::publish);
        assertThat(seen.all).containsExactly(1, 2);
    }

    static class Wider extends Advised {
        @EdaListener("more")
        void more() {
            saw("more");
        }
    }

    @Test
    void findsAllListenersOfALazyBeanThatIsDeclaredAsAnInterface() {
        context.registerBean("port", Port.class, Wider::new, bean -> bean.setLazyInit(true));
        start();
        List.of("more", "t").forEach(this::publish);
        assertThat(seen.all).containsExactly("more", "listener");
    }

    @Test
    void reportsListenersThatALazyBeansDeclaredClassHides() {
        context.registerBean("port", Advised.class, Wider::new, bean -> bean.setLazyInit(true));
        start();
        assertThatThrownBy(() -> context.getBean("port"))
                .hasStackTraceContaining("Declare the bean with its own class");
    }

    static class Factory extends Counting implements FactoryBean<String> {
        @Override
        public String getObject() {
            return "product";
        }

        @Override
        public Class<?> getObjectType() {
            return String.class;
        }
    }

    @Test
    void wiresAFactoryBeanItself() {
        start(Factory.class);
        publish("t");
        assertThat(seen.all).containsExactly(1);
    }

    static class Echo extends Recording {
        private final EventPublisher events;

        Echo(EventPublisher events) {
            this.events = events;
        }

        @EdaListener("ping")
        void on() {
            events.publish(new Placed("1", 2));
        }

        @EdaListener
        void on(Placed event, DeliveryContext delivery) {
            saw(delivery.listenerId() + " " + event.total());
        }
    }

    @Test
    void letsABeanPublishToItsOwnOverload() {
        start(Echo.class);
        publish("ping");
        assertThat(seen.all).containsExactly("echo.on 2");
    }
}
