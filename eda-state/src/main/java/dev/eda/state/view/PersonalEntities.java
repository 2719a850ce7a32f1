package dev.eda.state.view;

import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.Encryption;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which of a view's entities were folded from personal values, and from whose. The view's thread changes it, and any may ask. */
public final class PersonalEntities {

    private final Encryption encryption;
    private final Map<String, Set<String>> keyIds = new ConcurrentHashMap<>();
    private final Set<String> destroyed = ConcurrentHashMap.newKeySet();
    private final Set<String> outdated = new HashSet<>();

    PersonalEntities(Encryption encryption) {
        this.encryption = encryption;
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
            destroyed.removeAll(ids);
            keyIds.forEach((id, keys) -> {
                if (keys.stream().anyMatch(ids::contains)) {
                    outdated.add(id);
                }
            });
        }
        return Set.copyOf(outdated);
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
