package dev.eda.autoconfigure;

import dev.eda.spi.TransactionCache;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Leaves JPA as a new transaction would find it. Without the flush, the next event's SQL would miss this one's changes;
 * without the clearing, its entities would miss what this one has changed with SQL.
 */
final class JpaTransactionCache implements TransactionCache {

    private static final boolean PRESENT = Stream.of(
                    "jakarta.persistence.EntityManager", "org.springframework.orm.jpa.EntityManagerHolder")
            .allMatch(name -> ClassUtils.isPresent(name, JpaTransactionCache.class.getClassLoader()));

    @Override
    public void flushAndClear() {
        if (!PRESENT) {
            return;
        }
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
