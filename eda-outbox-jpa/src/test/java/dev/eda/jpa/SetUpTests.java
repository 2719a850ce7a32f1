package dev.eda.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The ways in which JPA applications are commonly set up. */
class SetUpTests {

    private static final Queue<String> calls = new ConcurrentLinkedQueue<>();

    interface Mailer {

        @TransactionalEventListener
        void on(Account.Changed event);
    }

    static class RealMailer implements Mailer {

        @Override
        @Async
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void on(Account.Changed event) {
            calls.add("proxied " + TransactionSynchronizationManager.isActualTransactionActive());
        }
    }

    static class Scoped {

        @Async
        @TransactionalEventListener
        public void on(Account.Changed event) {
            calls.add("scoped");
        }
    }

    @EnableAsync
    @EnablePersistentDomainEvents
    static class Listeners {

        @Bean
        Mailer mailer() {
            return new RealMailer();
        }

        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Scoped scoped() {
            return new Scoped();
        }
    }

    static class LazyConnections implements BeanPostProcessor {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof DataSource pool ? new LazyConnectionDataSourceProxy(pool) : bean;
        }
    }

    static class TransactionAware implements BeanPostProcessor {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof DataSource pool ? new TransactionAwareDataSourceProxy(pool) : bean;
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.jpa.defer-datasource-initialization=true",
                "spring.main.lazy-initialization=true",
                "spring.data.jpa.repositories.bootstrap-mode=deferred",
                "spring.aop.proxy-target-class=false"
            })
    void deliversToEveryKindOfListener(String setting) {
        try (ConfigurableApplicationContext context = start(List.of(Listeners.class), setting)) {
            assertDelivers(context);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {LazyConnections.class, TransactionAware.class})
    void worksThroughAWrappedDataSourceAndAfterAPause(Class<?> wrapper) {
        try (ConfigurableApplicationContext context = start(List.of(Listeners.class, wrapper))) {
            context.pause();
            context.restart();
            assertDelivers(context);
        }
    }

    /** With open-in-view, a request keeps its connection between its transactions. */
    @Test
    void publishesOutsideATransactionWithoutASecondConnection() {
        try (ConfigurableApplicationContext context = start(
                List.of(),
                "spring.datasource.hikari.maximum-pool-size=1",
                "spring.datasource.hikari.connection-timeout=3000")) {
            EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
            try (EntityManager session = factory.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
                context.getBean(Accounts.class).save(new Account("a").deposit(1));
                context.getBean(EventPublisher.class).publish(new Account.Changed("a", 2));
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }
            TestBus.of(context).awaitIdle();

            assertThat(context.getBean(Bank.class).heard)
                    .containsExactly(new Account.Changed("a", 1), new Account.Changed("a", 2));
        }
    }

    @EdaEvent(type = "card.issued")
    static class Issued {
        String number = "1";
    }

    static class Reissued extends Issued {
        String formerNumber = "0";
    }

    static class Cards {
        final Queue<Issued> heard = new ConcurrentLinkedQueue<>();

        @EdaListener
        void on(Issued event) {
            heard.add(event);
        }
    }

    @Test
    void aSubclassOfAnEventClassIsHeardToo() {
        try (ConfigurableApplicationContext context = start(List.of(Cards.class))) {
            context.publishEvent(new Reissued());
            TestBus.of(context).awaitIdle();

            assertThat(context.getBean(Cards.class).heard).singleElement().isInstanceOf(Reissued.class);
        }
    }

    private static void assertDelivers(ConfigurableApplicationContext context) {
        calls.clear();
        Accounts accounts = context.getBean(Accounts.class);
        context.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            accounts.save(new Account("undone").deposit(1));
            transaction.setRollbackOnly();
        });
        accounts.save(new Account("a"));
        accounts.save(new Account("a").deposit(2));
        TestBus.of(context).awaitIdle();

        assertThat(context.getBean(Bank.class).heard)
                .containsExactly(new Account.Changed("a", 2), new Account.Flushed("a", 2));
        assertThat(calls).containsExactlyInAnyOrder("proxied true", "scoped");
    }

    private static ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
        return Bank.start("jdbc:h2:mem:" + UUID.randomUUID(), beans, properties);
    }
}
