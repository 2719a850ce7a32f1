package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.transport.Transport;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** No broker refuses a relay that has lost its lease, so its batch can arrive long after the same events. */
class FrozenRelayTests {
    @RegisterExtension
    final Site site = new Site();

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb"})
    void aViewCountsEachEventOnceHoweverLateTheOldRelaySends(String database) {
        site.on("redis").on(database).with("eda.destinations.visits.partitions", 1);
        Freezer freezer = new Freezer();
        Site.App frozen = site.start(context -> context.getBeanFactory().addBeanPostProcessor(freezer));
        Site.App successor;
        try {
            frozen.publish(Catalog.views(3, 1).toArray());
            Site.soon().until(freezer.frozen::isDone);
            frozen.jdbc().update("update eda_relay set expires_at = 0");

            successor = site.withView(views -> Catalog.visits(views, new AtomicLong()));
            successor.publish(Catalog.views(10_000, 1).toArray());
            assertThat(successor.entities()).isEqualTo(Map.of("p0", 10_003L));
        } finally {
            freezer.thawed.complete(true);
        }

        Site.soon().until(freezer.sent::isDone);
        assertThat(successor.entities()).isEqualTo(Map.of("p0", 10_003L));
    }

    /** Stops the relay when it has read its rows and is about to send them. */
    private static final class Freezer implements BeanPostProcessor {
        final CompletableFuture<Boolean> frozen = new CompletableFuture<>();
        final CompletableFuture<Boolean> thawed = new CompletableFuture<>();
        final CompletableFuture<Boolean> sent = new CompletableFuture<>();

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof Transport.Factory factory
                    ? new Transport.Factory(
                            factory.name(),
                            factory.isConfigured(),
                            factory.creator().andThen(this::freezing))
                    : bean;
        }

        private Transport freezing(Transport transport) {
            ProxyFactory proxy = new ProxyFactory(transport);
            proxy.addAdvice((MethodInterceptor) call -> {
                if (!call.getMethod().getName().equals("send")) {
                    return call.proceed();
                }
                frozen.complete(true);
                thawed.join();
                Object failures = call.proceed();
                sent.complete(true);
                return failures;
            });
            return (Transport) proxy.getProxy();
        }
    }
}
