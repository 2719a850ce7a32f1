package dev.eda.cqrs.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.Digest;
import dev.eda.EventSerializationException;
import dev.eda.TenantNames;
import dev.eda.codec.StateCodec;
import dev.eda.cqrs.EventStore;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.Encryption;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.Assert;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Loads and saves the aggregates of one type.
 *
 * <p>Whatever is cached or in a snapshot names its last event, and is used only if the stream has that event at that
 * version. So nothing of a transaction that has rolled back is ever seen, and nothing needs undoing.
 */
public final class Repository {

    private static final Log log = LogFactory.getLog(Repository.class);
    private static final int CACHED = 10_000;

    private final AggregateModel model;
    private final Events events;
    private final StateCodec<?> codec;
    private final String shape;

    private final Map<String, Instance> cache = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Instance> eldest) {
            return size() > CACHED;
        }
    });

    public Repository(AggregateModel model, Events events, JsonMapper mapper) {
        this.model = model;
        this.events = events;
        this.codec = new StateCodec<>(model.javaClass(), mapper);
        // A snapshot from before a handler was added lacks what that handler makes of the past events.
        this.shape = model.version()
                + Digest.of(
                        codec.shape(),
                        model.events().stream()
                                .map(event -> event.type() + event.aliases())
                                .toList()
                                .toString());
        events.encryption()
                .onForgotten(ids -> cache.values().removeIf(cached -> !Collections.disjoint(cached.keyIds, ids)));
    }

    public AggregateModel model() {
        return model;
    }

    public String streamOf(String id) {
        return model.type() + "/" + id;
    }

    /** The aggregate of a stream that is locked. It leaves the cache until it is {@linkplain #giveBack given back}. */
    Instance take(String stream, StreamStore.Head head) {
        Instance cached = cache.remove(stream);
        if (cached != null && events.encryption().isAnyForgotten(cached.keyIds)) {
            cached = null;
        }
        if (cached != null && cached.head.equals(head)) {
            return cached;
        }
        if (head.version() == 0) {
            return new Instance();
        }
        long behind = cached == null ? 0 : head.version() - cached.head.version();
        boolean near = model.snapshotEvery() == 0 || behind <= model.snapshotEvery();
        Instance loaded = cached != null && near && catchUp(stream, cached, head.version())
                ? cached
                : load(stream, head.version());
        Assert.state(
                loaded.head.equals(head),
                () -> "Some events of a " + model.type() + " are missing from the event store");
        return loaded;
    }

    /** Saves a snapshot if one is due. */
    void giveBack(String stream, Instance instance) {
        if (instance.invalid || instance.state == null) {
            return;
        }
        if (model.snapshotEvery() > 0 && instance.head.version() - instance.savedAt >= model.snapshotEvery()) {
            instance.savedAt = instance.head.version();
            saveSnapshot(stream, instance, instance.state);
        }
        cache.put(stream, instance);
    }

    /** The state as it is committed, as JSON, for display. */
    public Optional<String> show(String id) {
        Instance instance = load(events.qualify(streamOf(id)), Long.MAX_VALUE);
        return Optional.ofNullable(instance.state)
                .map(state -> instance.keyIds.isEmpty() ? codec.display(state) : "\"" + Encryption.HIDDEN + "\"");
    }

    /** Any field may be derived from a personal value, so the whole snapshot is forgotten with the first of its subjects. */
    private void saveSnapshot(String stream, Instance instance, Object state) {
        StreamStore.Head head = instance.head;
        String text;
        try {
            text = codec.text(state);
        } catch (JacksonException | IllegalStateException e) {
            // Jackson's own message may quote the state.
            log.warn("A " + model.type() + " has no snapshot, since its state can't be written: "
                    + (e instanceof JacksonException ? e.getClass().getName() : e.getMessage()));
            return;
        }
        if (!instance.keyIds.isEmpty()) {
            text = new String(
                    events.encryption()
                            .encryptDerived(instance.keyIds, text.getBytes(UTF_8))
                            .toJson(),
                    UTF_8);
        }
        events.saveSnapshot(
                TenantNames.withoutPrefix(stream),
                new EventStore.Snapshot(head.version(), String.join("\n", shape, head.eventId(), text)));
    }

    private Instance load(String stream, long upTo) {
        Instance instance = new Instance();
        if (model.snapshotEvery() > 0) {
            events.snapshot(TenantNames.withoutPrefix(stream)).ifPresent(snapshot -> restore(instance, snapshot));
        }
        if (catchUp(stream, instance, upTo)) {
            return instance;
        }
        Instance rebuilt = new Instance();
        catchUp(stream, rebuilt, upTo);
        return rebuilt;
    }

    /** Leaves the instance new if the snapshot is of another shape, is forgotten, or can't be read. */
    private void restore(Instance instance, EventStore.Snapshot snapshot) {
        String[] parts = snapshot.state().split("\n", 3);
        if (parts.length < 3 || !parts[0].equals(shape) || snapshot.version() == 0) {
            return;
        }
        try {
            byte[] stored = parts[2].getBytes(UTF_8);
            Optional<EncryptedValue> encrypted = EncryptedValue.parse(stored);
            Optional<byte[]> json =
                    encrypted.isPresent() ? events.encryption().decrypt(encrypted.get()) : Optional.of(stored);
            if (json.isEmpty()) {
                return;
            }
            instance.state = codec.read(json.get());
            encrypted.ifPresent(value -> instance.keyIds.addAll(value.keyIds()));
            instance.head = new StreamStore.Head(snapshot.version(), parts[1]);
            instance.savedAt = snapshot.version();
        } catch (JacksonException | EventSerializationException e) {
            log.warn("A snapshot of a " + model.type() + " can't be read ("
                    + e.getClass().getName() + "), and is rebuilt");
        }
    }

    /** Returns false if the instance's last event isn't the stream's. */
    private boolean catchUp(String stream, Instance instance, long upTo) {
        StreamStore streamStore = events.stores().streamStore();
        List<StreamStore.Row> rows = streamStore.read(stream, Math.max(0, instance.head.version() - 1));
        if (instance.head.version() > 0
                && (rows.isEmpty() || !rows.get(0).message().eventId().equals(instance.head.eventId()))) {
            return false;
        }
        while (!rows.isEmpty()) {
            for (StreamStore.Row row : rows) {
                if (row.version() > instance.head.version()) {
                    instance.apply(model, events.envelope(row, model::presentType), events.encryption());
                }
            }
            rows = instance.head.version() < upTo ? streamStore.read(stream, instance.head.version()) : List.of();
        }
        return true;
    }
}
