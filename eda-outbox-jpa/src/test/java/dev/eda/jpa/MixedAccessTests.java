package dev.eda.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventPublishException;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import dev.eda.testbed.DatabaseServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** JPA beside a JDBC transaction manager, or beside a read replica. */
class MixedAccessTests {

    private static final Account.Changed EVENT = new Account.Changed("a", 1);

    private ConfigurableApplicationContext context;

    static class JdbcTransactions {

        @Bean
        JdbcTransactionManager transactionManager(DataSource dataSource) {
            return new JdbcTransactionManager(dataSource);
        }
    }

    static class WithReplica {

        @Bean
        DataSource dataSource(@Value("${spring.datasource.url}") String url, @Value("${replica}") String replica) {
            LazyConnectionDataSourceProxy proxy = new LazyConnectionDataSourceProxy(new DriverManagerDataSource(url));
            proxy.setReadOnlyDataSource(new DriverManagerDataSource(replica));
            return proxy;
        }
    }

    @AfterEach
    void close() {
        if (context != null) {
            context.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql"})
    void publishesInAJdbcTransactionThatReadsThroughJpa(String kind) {
        context = Bank.start(database(kind), List.of(JdbcTransactions.class));

        transactions().executeWithoutResult(transaction -> {
            assertThat(entities().find(Account.class, "a")).isNull();
            publish();
        });

        assertHeard(EVENT);
    }

    /** The flush would fail on the duplicate key, and hide why the transaction was lost. */
    @Test
    void writesNothingInATransactionThatCanOnlyRollBack() {
        context = Bank.start(database("h2"), List.of());
        context.getBean(Accounts.class).save(new Account("a"));

        assertThatThrownBy(() -> transactions().executeWithoutResult(outer -> {
                    entities().persist(new Account("a"));
                    publish();
                    transactions().executeWithoutResult(TransactionStatus::setRollbackOnly);
                }))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertHeard();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb"})
    void reachesThePrimaryWhileTheViewsSessionHoldsAReplica(String kind) {
        String replica = database(kind);
        Bank.start(replica, List.of()).close();
        context = Bank.start(database(kind), List.of(WithReplica.class), "replica=" + replica);

        inViewAfterARead(() -> {
            publish();
            publish();
            // Hibernate keeps the replica's connection for this transaction too, so nothing in it can reach the
            // primary.
            assertThatThrownBy(() -> transactions().executeWithoutResult(transaction -> publish()))
                    .isInstanceOf(EventPublishException.class)
                    .hasMessageContaining("open-in-view");
        });

        assertHeard(EVENT, EVENT);
        assertThat(new JdbcTemplate(new DriverManagerDataSource(replica)).queryForList("select id from eda_outbox"))
                .isEmpty();
    }

    /** Only a driver property may tell the replica's pool from the primary's. */
    @Test
    void reachesThePrimaryFromASessionThatTheServerKeepsReadOnly() {
        String url = database("postgresql");
        context = Bank.start(
                url, List.of(WithReplica.class), "replica=" + url + "&options=-c%20default_transaction_read_only=on");

        inViewAfterARead(this::publish);

        assertHeard(EVENT);
    }

    private void inViewAfterARead(Runnable request) {
        EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
        try (EntityManager session = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
            assertThat(context.getBean(Accounts.class).findById("a")).isEmpty();
            request.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }

    private void publish() {
        context.getBean(EventPublisher.class).publish(EVENT);
    }

    private void assertHeard(Object... events) {
        TestBus.of(context).awaitIdle();
        assertThat(context.getBean(Bank.class).heard).containsExactly(events);
    }

    private EntityManager entities() {
        return SharedEntityManagerCreator.createSharedEntityManager(context.getBean(EntityManagerFactory.class));
    }

    private TransactionTemplate transactions() {
        return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    private static String database(String kind) {
        return switch (kind) {
            case "postgresql" -> DatabaseServer.postgres().newDatabase();
            case "mariadb" -> DatabaseServer.mariadb().newDatabase();
            default -> "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;USER=sa";
        };
    }
}
