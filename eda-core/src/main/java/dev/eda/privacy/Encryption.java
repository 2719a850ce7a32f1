package dev.eda.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.Digest;
import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.KeyUnavailableException;
import dev.eda.privacy.EncryptedValue.Empty;
import dev.eda.spi.Tenants;
import dev.eda.workers.Workers;
import java.lang.reflect.Type;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** Encrypts and decrypts personal values, and forgets their subjects. It opens the key store when that is first needed. Thread-safe. */
public final class Encryption implements AutoCloseable {

    /** For fixtures and conversions, where {@code @PersonalData} means nothing. */
    public static final Encryption NONE =
            new Encryption(new Secrets(null, List.of(), null), MemoryKeyStore::new, Tenants.NONE, null);

    /** What an operator is shown in the place of state that was derived from personal values. */
    public static final String HIDDEN = "(holds personal data)";

    private final Secrets secrets;
    private final Supplier<SubjectKeyStore> stores;
    private final Tenants tenants;
    private final @Nullable Workers workers;
    private final SingletonSupplier<SubjectKeys> keys = SingletonSupplier.of(this::open);
    private final List<Consumer<Set<String>>> watchers = new CopyOnWriteArrayList<>();
    private final ThreadLocal<@Nullable String> namedTenant = new ThreadLocal<>();
    private volatile @Nullable SubjectKeyStore store;

    public Encryption(Secrets secrets, Supplier<SubjectKeyStore> stores, Tenants tenants, @Nullable Workers workers) {
        this.secrets = secrets;
        this.stores = stores;
        this.tenants = tenants;
        this.workers = workers;
    }

    private SubjectKeys open() {
        secrets.require("There is personal data");
        SubjectKeyStore opened = stores.get();
        Rotation rotation = new Rotation(opened, secrets);
        try {
            rotation.refuseUnknownMasterKeys();
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        store = opened;
        Workers threads = requireNonNull(workers);
        if (secrets.knownPrefixes().size() > 1) {
            threads.loop("eda-key-rotation", rotation).start();
        }
        return new SubjectKeys(opened, secrets, threads, ids -> watchers.forEach(watcher -> watcher.accept(ids)));
    }

    /** Whether {@code @PersonalData} is heeded, which it is in every application. */
    public boolean applies() {
        return workers != null;
    }

    public boolean isConfigured() {
        return secrets.isConfigured();
    }

    /** Throws {@link EdaConfigurationException} unless this class's personal data can be encrypted. */
    public void requireFor(Class<?> type) {
        if (store == null) {
            secrets.require(type.getName() + " holds @PersonalData");
            keys.obtain();
        }
    }

    /** A rotation has to finish although no personal value may be used before the former master key is dropped. */
    public void resumeRotation() {
        try {
            if (secrets.isConfigured() && secrets.knownPrefixes().size() > 1) {
                keys.obtain();
            }
        } catch (EdaConfigurationException e) {
            // An application that has master keys only for other secrets may have no key store.
            LogFactory.getLog(Encryption.class).warn("No keys for personal data are rotated. " + e.problem());
        }
    }

    /** Destroys the key of this subject of the thread's tenant, and returns whether there was one. */
    public boolean forget(String subject) {
        String digest = digestOf(subject);
        boolean existed = keys.obtain().destroy(digest);
        KeyScope scope = KeyScope.current();
        SubjectKey kept = scope == null ? null : scope.bySubject.remove(digest);
        if (scope != null && kept != null) {
            scope.byId.remove(kept.id);
        }
        return existed;
    }

    /** The watcher gets the ids of destroyed keys, on the thread that has noticed. It must be quick. */
    public void onForgotten(Consumer<Set<String>> watcher) {
        watchers.add(watcher);
    }

    /** Has the watchers told of all that was forgotten more than two seconds ago. */
    public void noticeForgotten() {
        keys.obtain().refresh();
    }

    /** Has the subjects that the work encrypts for be this tenant's, and not the thread's. */
    public <T> T forTenant(@Nullable String tenant, Supplier<T> work) {
        if (tenant == null || !isConfigured()) {
            return work.get();
        }
        namedTenant.set(tenant);
        try {
            return work.get();
        } finally {
            namedTenant.remove();
        }
    }

    /** An operator who types a subject may add a space, and a subject that isn't found would stay unforgotten. */
    private String digestOf(String subject) {
        Assert.hasText(subject, "A data subject must not be blank");
        return Digest.of(subject.strip())
                + digestOfTenant(namedTenant.get() != null ? namedTenant.get() : tenants.current());
    }

    /** It is the second half of a subject's digest, so that a key leads to the same subject's in another tenant. */
    private static String digestOfTenant(@Nullable String tenant) {
        return Digest.of(requireNonNullElse(tenant, ""));
    }

    /** Encrypts a JSON value with the subject's key, which is made if need be. */
    public EncryptedValue encrypt(String subject, Empty empty, byte[] json) {
        SubjectKey key = keyOf(digestOf(subject));
        KeyScope scope = KeyScope.current();
        if (scope != null) {
            scope.saw(json, List.of(key.id));
        }
        return encrypt(key.secret, List.of(key.id), empty, json);
    }

    private SubjectKey keyOf(String digest) {
        KeyScope scope = KeyScope.current();
        SubjectKey kept = scope == null ? null : scope.bySubject.get(digest);
        SubjectKey key = kept != null ? kept : keys.obtain().of(digest);
        if (scope != null) {
            scope.keep(key);
        }
        return key;
    }

    /** The JSON with its personal values encrypted so that this tenant can forget them, as well as whoever could before. */
    public byte[] shareWith(String tenant, byte[] json) {
        return encryptAgain(digestOfTenant(tenant), json, former -> true);
    }

    /** The JSON with its personal values encrypted so that only this tenant can forget them. */
    public byte[] moveTo(String tenant, byte[] json) {
        return encryptAgain(digestOfTenant(tenant), json, former -> false);
    }

    private byte[] encryptAgain(String tenantDigest, byte[] json, Predicate<String> keepsKey) {
        return EncryptedValue.replaceAll(json, value -> {
            Set<String> ids = new LinkedHashSet<>();
            for (SubjectKey key : usableKeysOf(value)) {
                if (keepsKey.test(key.id)) {
                    ids.add(key.id);
                }
                ids.add(
                        key.subject.endsWith(tenantDigest)
                                ? key.id
                                : keyOf(key.subject.substring(0, tenantDigest.length()) + tenantDigest).id);
            }
            Optional<byte[]> clear =
                    ids.isEmpty() || ids.equals(Set.copyOf(value.keyIds())) ? Optional.empty() : decrypt(value);
            return clear.map(bytes -> encryptWithAll(ids, value.empty(), encryptAgain(tenantDigest, bytes, keepsKey)))
                    .orElse(value)
                    .toJson();
        });
    }

    /** None if the value is forgotten, or another application's. */
    private List<SubjectKey> usableKeysOf(EncryptedValue value) {
        try {
            List<SubjectKey> found =
                    value.keyIds().stream().flatMap(id -> find(id).stream()).toList();
            return found.size() == value.keyIds().size() ? found : List.of();
        } catch (UnknownKeyException e) {
            return List.of();
        }
    }

    /** Encrypts JSON that was derived from values with these keys, so that it is forgotten with the first of them. */
    public EncryptedValue encryptDerived(Collection<String> keyIds, byte[] json) {
        return encryptWithAll(keyIds, Empty.NULL, json);
    }

    private EncryptedValue encryptWithAll(Collection<String> keyIds, Empty empty, byte[] json) {
        List<String> ids = List.copyOf(keyIds);
        // If one is destroyed already, nobody will have the key either.
        return encrypt(secretOf(ids).orElseGet(() -> Aes.random(Aes.KEY_BYTES)), ids, empty, json);
    }

    private static EncryptedValue encrypt(byte[] secret, List<String> ids, Empty empty, byte[] json) {
        byte[] message = Aes.encrypt(secret, EncryptedValue.label(empty, ids), json);
        return new EncryptedValue(
                empty, ids, Base64.getUrlEncoder().withoutPadding().encodeToString(message));
    }

    /**
     * The value's JSON, or nothing if it is forgotten.
     *
     * @throws KeyUnavailableException if that can't be told
     */
    public Optional<byte[]> decrypt(EncryptedValue value) {
        return secretOf(value.keyIds()).map(secret -> {
            try {
                return Aes.decrypt(
                        secret,
                        EncryptedValue.label(value.empty(), value.keyIds()),
                        Base64.getUrlDecoder().decode(value.message()));
            } catch (IllegalArgumentException e) {
                throw new EventSerializationException("A personal value has been changed since it was encrypted");
            }
        });
    }

    /** The JSON with each personal value in the clear, or else null or empty. */
    public byte[] decryptAll(byte[] json) {
        return EncryptedValue.replaceAll(json, value -> {
            Optional<byte[]> clear = decrypt(value);
            KeyScope scope = KeyScope.current();
            if (scope != null) {
                clear.ifPresent(bytes -> scope.saw(bytes, value.keyIds()));
            }
            return clear.map(this::decryptAll).orElseGet(value.empty()::toJson);
        });
    }

    /** Binds the decrypted JSON. An application that has no use for another's personal values doesn't need their keys. */
    public Object read(byte[] json, Type type, Function<byte[], Object> bind) {
        try {
            return bind.apply(decryptAll(json));
        } catch (UnknownKeyException unknown) {
            Class<?> raw = ResolvableType.forType(type).toClass();
            if (raw == Object.class || Map.class.isAssignableFrom(raw) || JsonNode.class.isAssignableFrom(raw)) {
                throw unknown;
            }
            try {
                // Jackson would take the bare object for a record of nulls. It can skip this, and bind it to nothing
                // typed.
                return bind.apply(EncryptedValue.replaceAll(
                        json, value -> ("[[[" + new String(value.toJson(), UTF_8) + "]]]").getBytes(UTF_8)));
            } catch (EventSerializationException needed) {
                throw unknown;
            }
        }
    }

    /** The ids of the keys of the personal values that can be read from this event now. */
    public Set<String> keysOf(EventEnvelope event) {
        if (!isConfigured() || !event.rawPayload().isJson()) {
            return Set.of();
        }
        Set<String> ids = new HashSet<>();
        addKeysOf(event.rawPayload().toJson(), ids);
        return ids;
    }

    private void addKeysOf(byte[] json, Set<String> ids) {
        for (EncryptedValue value : EncryptedValue.allIn(json)) {
            try {
                decrypt(value).ifPresent(clear -> {
                    ids.addAll(value.keyIds());
                    addKeysOf(clear, ids);
                });
            } catch (UnknownKeyException | EventSerializationException unreadable) {
                // Nothing can be derived from it, and whoever tries is told why.
            }
        }
    }

    public boolean isAnyForgotten(Collection<String> keyIds) {
        return keyIds.stream().anyMatch(id -> find(id).isEmpty());
    }

    /** Every text and number among the personal values of the thread's {@link KeyScope} and of these events. */
    public List<String> textsOf(List<EventEnvelope> events) {
        if (!isConfigured()) {
            return List.of();
        }
        try (KeyScope scope = KeyScope.open()) {
            for (EventEnvelope event : events) {
                try {
                    // Another thread may have read it, as when commands share a commit.
                    decryptAll(event.rawPayload().toJson());
                } catch (RuntimeException unreadable) {
                    // Then that thread couldn't read it either.
                    break;
                }
            }
            return scope.texts();
        }
    }

    /** Several keys are hashed into one, so that it can't be had without every one of them. */
    private Optional<byte[]> secretOf(List<String> ids) {
        if (ids.size() == 1) {
            return find(ids.get(0)).map(key -> key.secret);
        }
        MessageDigest hash;
        try {
            hash = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        for (String id : ids) {
            Optional<SubjectKey> key = find(id);
            if (key.isEmpty()) {
                return Optional.empty();
            }
            hash.update(key.get().secret);
        }
        return Optional.of(hash.digest());
    }

    private Optional<SubjectKey> find(String id) {
        KeyScope scope = KeyScope.current();
        if (scope != null && scope.byId.containsKey(id)) {
            return requireNonNull(scope.byId.get(id));
        }
        Optional<SubjectKey> key = keysForReading().find(id);
        if (scope != null) {
            scope.byId.put(id, key);
            key.ifPresent(scope::keep);
        }
        return key;
    }

    private SubjectKeys keysForReading() {
        try {
            return keys.obtain();
        } catch (EdaConfigurationException e) {
            throw new UnknownKeyException("An encrypted personal value can't be read. " + e.getMessage());
        } catch (RuntimeException e) {
            throw new KeyUnavailableException("The store of the keys for personal data can't be opened: " + e, e);
        }
    }

    @Override
    public void close() {
        SubjectKeyStore opened = store;
        if (opened != null) {
            opened.close();
        }
    }
}
