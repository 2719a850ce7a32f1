package dev.eda.privacy;

import dev.eda.KeyUnavailableException;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes, caches and destroys the subjects' keys. The cache is used only if the store has been asked for destroyed keys within {@link
 * #MAX_STALENESS}. Whoever needs a key asks, so that bound also holds for an instance that was frozen or cut off. Thread-safe.
 */
final class SubjectKeys {

    static final Duration MAX_STALENESS = Duration.ofSeconds(2);

    private static final Log log = LogFactory.getLog(SubjectKeys.class);
    private static final int CACHED = 100_000;
    private static final int ID_BYTES = 16;

    private final SubjectKeyStore store;
    private final Secrets secrets;
    private final Workers workers;
    private final Consumer<Set<String>> onDestroyed;
    private final Lock asking = new ReentrantLock();

    // This object's lock guards these three. An empty value is a destroyed key.
    private final Map<String, Optional<SubjectKey>> byId = new RecentlyUsed<>(CACHED);
    private final Map<String, String> idsBySubject = new RecentlyUsed<>(CACHED);
    private long evictions;

    private volatile @Nullable Stopwatch sinceAsked;
    private volatile @Nullable Stopwatch sinceWarned;

    SubjectKeys(SubjectKeyStore store, Secrets secrets, Workers workers, Consumer<Set<String>> onDestroyed) {
        this.store = store;
        this.secrets = secrets;
        this.workers = workers;
        this.onDestroyed = onDestroyed;
    }

    /** Nothing if it has been destroyed. */
    Optional<SubjectKey> find(String id) {
        refresh();
        synchronized (this) {
            Optional<SubjectKey> cached = byId.get(id);
            if (cached != null) {
                return cached;
            }
        }
        return load(
                () -> store.find(id)
                        .orElseThrow(
                                () -> new UnknownKeyException(
                                        "The key " + id
                                                + " for personal data isn't in this application's key store. Another application may have encrypted the value, or the store may be from an older backup.")));
    }

    /** The subject's key, which is made if it has none. */
    SubjectKey of(String subject) {
        refresh();
        Optional<SubjectKey> key;
        synchronized (this) {
            key = byId.getOrDefault(idsBySubject.getOrDefault(subject, ""), Optional.empty());
        }
        return key.or(() -> load(() -> findOrAdd(subject))).orElseThrow();
    }

    /** Of two instances that make a subject's key at once, one adds it, and the other finds it at its second look. */
    private SubjectKeyStore.Row findOrAdd(String subject) {
        while (true) {
            Optional<SubjectKeyStore.Row> found = store.findBySubject(subject);
            if (found.isPresent()) {
                return found.get();
            }
            String id = Base64.getUrlEncoder().withoutPadding().encodeToString(Aes.random(ID_BYTES));
            SubjectKeyStore.Row row = new SubjectKeyStore.Row(id, subject, secrets.encrypt(Aes.random(Aes.KEY_BYTES)));
            if (store.add(row)) {
                return row;
            }
        }
    }

    private Optional<SubjectKey> load(Supplier<SubjectKeyStore.Row> read) {
        long before;
        synchronized (this) {
            before = evictions;
        }
        return reaching(() -> {
            SubjectKeyStore.Row row = read.get();
            Optional<SubjectKey> key = Optional.ofNullable(row.wrapped())
                    .map(wrapped -> new SubjectKey(row.id(), row.subject(), secrets.decrypt(wrapped)));
            synchronized (this) {
                // Its eviction may have come between the read and now, and wouldn't come again.
                if (evictions == before) {
                    byId.put(row.id(), key);
                    idsBySubject.put(row.subject(), row.id());
                }
            }
            return key;
        });
    }

    boolean destroy(String subject) {
        boolean existed = reaching(() -> store.destroy(subject));
        asking.lock();
        try {
            sinceAsked = null;
            refresh();
        } finally {
            asking.unlock();
        }
        return existed;
    }

    /** Evicts what has been destroyed, unless that was done lately. */
    void refresh() {
        if (isFresh()) {
            return;
        }
        Stopwatch waited = workers.stopwatch();
        asking.lock();
        try {
            if (!isFresh()) {
                // Behind a store that is slow to fail, each thread would otherwise add its own wait to the next one's.
                if (waited.hasReached(MAX_STALENESS)) {
                    throw new KeyUnavailableException(
                            "The store of the keys for personal data doesn't answer in time", null);
                }
                Stopwatch started = workers.stopwatch();
                evict(reaching(store::newlyDestroyed));
                sinceAsked = started;
            }
        } finally {
            asking.unlock();
        }
    }

    private boolean isFresh() {
        Stopwatch since = sinceAsked;
        return since != null && !since.hasReached(MAX_STALENESS);
    }

    private void evict(Set<String> ids) {
        if (!ids.isEmpty()) {
            synchronized (this) {
                evictions++;
                ids.forEach(id -> byId.put(id, Optional.empty()));
            }
            onDestroyed.accept(ids);
        }
    }

    /** Deliveries that are put off aren't logged, so an outage is logged here. */
    private <T> T reaching(Supplier<T> work) {
        try {
            return work.get();
        } catch (KeyUnavailableException e) {
            throw e;
        } catch (RuntimeException e) {
            KeyUnavailableException unavailable =
                    new KeyUnavailableException("A key for personal data is out of reach: " + e, e);
            Stopwatch since = sinceWarned;
            if (since == null || since.hasReached(Duration.ofMinutes(1))) {
                sinceWarned = workers.stopwatch();
                log.warn("A key for personal data is out of reach, so what needs it fails or waits", e);
            }
            throw unavailable;
        }
    }
}
