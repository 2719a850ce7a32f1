package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import jakarta.transaction.TransactionManager;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.util.function.ThrowingSupplier;

class JtaTransactionTests extends BusTestSupport {

    private static TransactionManager jta;

    static class WithJta {

        @Bean
        JtaTransactionManager transactionManager() {
            return new JtaTransactionManager(jta);
        }
    }

    static class Listener extends Recording {

        @EdaListener("*")
        void on(EventEnvelope event) {
            saw(event.eventType());
        }
    }

    /** It writes no files and opens no port. */
    @BeforeAll
    static void startNarayana() {
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class)
                .setObjectStoreType(VolatileStore.class.getName());
        jta = com.arjuna.ats.jta.TransactionManager.transactionManager();
    }

    @BeforeEach
    void startApplication() {
        start(WithJta.class, Listener.class);
    }

    @Test
    void refusesATransactionThatSpringHasNotBegun() throws Exception {
        jta.begin();
        try {
            assertRefused(() -> publish("bare"));
            assertRefused(() -> inTransaction(() -> publish("joined")));
        } finally {
            jta.rollback();
        }
        publish("outside");

        awaitSeen("outside");
    }

    @Test
    void followsATransactionThatSpringBegins() {
        assertThatThrownBy(() -> inTransaction(() -> {
                    publish("rolled.back");
                    ThrowingSupplier.of(() -> {
                                jta.setRollbackOnly();
                                return true;
                            })
                            .get();
                }))
                .isInstanceOf(UnexpectedRollbackException.class);
        inTransaction(() -> publish("committed"));

        awaitSeen("committed");
    }

    private static void assertRefused(Runnable publish) {
        assertThatThrownBy(publish::run)
                .isInstanceOf(EventPublishException.class)
                .hasMessageContaining("JTA transaction");
    }
}
