package dev.eda.deliver;

import jakarta.persistence.EntityManager;
import java.util.List;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** To be loaded only if Spring's support for JPA is there. */
final class PersistenceContexts {

    private PersistenceContexts() {}

    /**
     * Leaves JPA as a new transaction would find it. Without the flush, the next event's SQL would miss this one's
     * changes; without the clearing, its entities would miss what this one has changed with SQL.
     */
    static void flushAndClear() {
        for (Object resource :
                List.copyOf(TransactionSynchronizationManager.getResourceMap().values())) {
            if (resource instanceof EntityManagerHolder holder) {
                EntityManager entities = holder.getEntityManager();
                if (entities.isJoinedToTransaction()) {
                    entities.flush();
                }
                entities.clear();
            }
        }
    }
}
