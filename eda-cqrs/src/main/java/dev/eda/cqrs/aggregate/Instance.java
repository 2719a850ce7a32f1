package dev.eda.cqrs.aggregate;

import dev.eda.EventEnvelope;
import dev.eda.TenantNames;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.privacy.Encryption;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One aggregate as of some event. One thread has it at a time. */
final class Instance {

    /** Null until it exists. */
    @Nullable
    Object state;

    StreamStore.Head head = StreamStore.Head.NONE;

    /** The version of its last snapshot, as far as is known. */
    long savedAt;

    /** Set while it may be half changed. Such an instance is dropped. */
    boolean invalid;

    /** The keys of the personal values that its state may hold. */
    final Set<String> keyIds = new HashSet<>();

    void apply(AggregateModel model, EventEnvelope event, Encryption encryption) {
        invalid = true;
        keyIds.addAll(encryption.keysOf(event));
        state = model.evolve(state, event);
        head = new StreamStore.Head(head.version() + 1, TenantNames.idOf(event));
        invalid = false;
    }
}
