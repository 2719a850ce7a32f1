package dev.eda.state.view;

import dev.eda.TenantNames;
import dev.eda.engine.ModuleContext;
import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.Encryption;
import dev.eda.spi.Tenants;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which of a view's entities were folded from personal values, and from whose. The view's thread changes it, and any may ask. */
public final class PersonalEntities {

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final Encryption encryption;
    private final Tenants tenants;
    private final Workers workers;
    private final Map<String, Set<String>> keyIds = new ConcurrentHashMap<>();
    private final Set<String> destroyed = ConcurrentHashMap.newKeySet();
    private final Set<String> outdated = ConcurrentHashMap.newKeySet();

    PersonalEntities(ModuleContext engine) {
        this.encryption = engine.payloads().encryption();
        this.tenants = engine.tenants();
        this.workers = engine.workers();
        encryption.onForgotten(destroyed::addAll);
    }

    Encryption encryption() {
        return encryption;
    }

    public boolean contains(String id) {
        return keyIds.containsKey(id);
    }

    void add(String id, Collection<String> more) {
        if (!more.isEmpty()) {
            keyIds.merge(
                    id,
                    Set.copyOf(more),
                    (known, added) -> known.containsAll(added)
                            ? known
                            : Stream.concat(known.stream(), added.stream()).collect(Collectors.toUnmodifiableSet()));
        }
    }

    void remove(String id) {
        keyIds.remove(id);
        outdated.remove(id);
    }

    void clear() {
        keyIds.clear();
        outdated.clear();
    }

    /** The entities that may hold a value which has been forgotten, until each is {@linkplain #remove removed}. */
    Set<String> outdated() {
        if (!keyIds.isEmpty()) {
            encryption.noticeForgotten();
        }
        if (!destroyed.isEmpty()) {
            Set<String> ids = Set.copyOf(destroyed);

            keyIds.forEach((id, keys) -> {
                if (keys.stream().anyMatch(ids::contains)) {
                    outdated.add(id);
                }
            });
            // This comes last, so that a reader always finds the entity through one of the two sets.
            destroyed.removeAll(ids);
        }
        return Set.copyOf(outdated);
    }

    /** Waits until this entity of the thread's tenant, or for null each of them, holds no forgotten value. Returns false if that takes long. */
    boolean awaitCurrent(@Nullable String id) {
        if (keyIds.isEmpty()) {
            return true;
        }
        String tenant = tenants.entered();
        String stored = id == null ? null : TenantNames.prefixed(tenant, id);
        if (stored != null && !contains(stored)) {
            return true;
        }
        encryption.noticeForgotten();
        return workers.waitUntil(() -> stored != null ? !isOutdated(stored) : !isAnyOutdated(tenant), LONGEST_WAIT);
    }

    private boolean isOutdated(String id) {
        return keyIds.getOrDefault(id, Set.of()).stream().anyMatch(destroyed::contains) || outdated.contains(id);
    }

    private boolean isAnyOutdated(@Nullable String tenant) {
        return (destroyed.isEmpty() ? outdated : keyIds.keySet())
                .stream().anyMatch(id -> Objects.equals(TenantNames.tenantOfPrefixed(id), tenant) && isOutdated(id));
    }

    /** An entity's JSON as a snapshot has it. Any field may be derived from a personal value, so all of it is encrypted. */
    byte[] toStored(String id, byte[] json) {
        Set<String> keys = keyIds.get(id);
        return keys == null ? json : encryption.encryptDerived(keys, json).toJson();
    }

    /** Nothing if one of the entity's subjects has been forgotten. */
    Optional<byte[]> fromStored(String id, byte[] stored) {
        Optional<EncryptedValue> encrypted = EncryptedValue.parse(stored);
        if (encrypted.isEmpty()) {
            return Optional.of(stored);
        }
        add(id, encrypted.get().keyIds());
        return encryption.decrypt(encrypted.get());
    }
}
