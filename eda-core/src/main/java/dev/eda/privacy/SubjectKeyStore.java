package dev.eda.privacy;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds each data subject's wrapped key. Every call commits by itself, whatever transaction the thread is in. Thread-safe. */
public interface SubjectKeyStore extends AutoCloseable {

    /** A bean by which a module offers a store that lasts. It is only opened if keys are needed. */
    @FunctionalInterface
    interface Factory {
        SubjectKeyStore open(String namespace);
    }

    /**
     * One key. A destroyed one keeps its row, so that it can be told from one that this store has never had.
     *
     * @param subject a digest of the subject, or the id once the key is destroyed
     * @param wrapped null once the key is destroyed
     */
    record Row(String id, String subject, @Nullable String wrapped) {}

    Optional<Row> find(String id);

    Optional<Row> findBySubject(String subject);

    /** Returns false, and does nothing, if the subject has a key already. */
    boolean add(Row row);

    /** Returns whether the subject had a key. */
    boolean destroy(String subject);

    /** The ids of the keys that anyone has destroyed since the last call that returned. Some may be repeated. */
    Set<String> newlyDestroyed();

    /** The next keys in the order of their ids that aren't destroyed, and whose wrapped form has none of these prefixes. */
    List<Row> wrappedOtherwise(Set<String> prefixes, String afterId, int limit);

    /** Does nothing if the key has been destroyed meanwhile. */
    void rewrap(String id, String wrapped);

    @Override
    default void close() {}
}
