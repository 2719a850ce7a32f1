package dev.eda.privacy;

import static java.util.Objects.requireNonNull;

import dev.eda.Digest;
import dev.eda.EdaConfigurationException;
import dev.eda.KeyWrapper;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * Encrypts short secrets for storage, with the {@link KeyWrapper} bean or else with {@code eda.master-key}. The result is text that
 * begins with the name of what has encrypted it, so that former master keys can still decrypt theirs. It is a bean. Thread-safe.
 */
public final class Secrets {

    private static final String SERVICE = "service:";

    /** By the prefix of what each has encrypted. */
    private final Map<String, KeyWrapper> wrappers = new HashMap<>();

    private final @Nullable String currentPrefix;

    /** The keys are 32 bytes in Base64. One that is blank counts as absent, as when its environment variable is empty. */
    public Secrets(@Nullable String masterKey, List<String> formerMasterKeys, @Nullable KeyWrapper service) {
        formerMasterKeys.stream().filter(StringUtils::hasText).forEach(key -> add("eda.former-master-keys", key));
        String master = StringUtils.hasText(masterKey) ? add("eda.master-key", masterKey) : null;
        if (service != null) {
            wrappers.put(SERVICE, service);
        }
        this.currentPrefix = service != null ? SERVICE : master;
    }

    private String add(String property, String base64) {
        byte[] key;
        try {
            key = Base64.getDecoder()
                    .decode(StringUtils.trimAllWhitespace(base64)
                            .replace('-', '+')
                            .replace('_', '/'));
        } catch (IllegalArgumentException e) {
            // Its message quotes a character of the key.
            throw badKey(property + " isn't Base64.");
        }
        if (key.length != Aes.KEY_BYTES) {
            throw badKey(property + " has " + key.length + " bytes, and needs " + Aes.KEY_BYTES + ".");
        }
        String prefix = Digest.of("master key", HexFormat.of().formatHex(key)).substring(0, 11) + ":";
        wrappers.put(prefix, new KeyWrapper() {
            @Override
            public byte[] wrap(byte[] secret) {
                return Aes.encrypt(key, prefix, secret);
            }

            @Override
            public byte[] unwrap(byte[] wrapped) {
                return Aes.decrypt(key, prefix, wrapped);
            }
        });
        return prefix;
    }

    private static EdaConfigurationException badKey(String problem) {
        return new EdaConfigurationException(problem, "Make a key with: openssl rand -base64 32");
    }

    /** Whether there is anything to encrypt with. */
    public boolean isConfigured() {
        return currentPrefix != null;
    }

    /**
     * Throws {@link EdaConfigurationException} if there is nothing to encrypt with.
     *
     * @param reason why there has to be, as a clause
     */
    public void require(String reason) {
        if (!isConfigured()) {
            throw new EdaConfigurationException(
                    reason + ", and there is no master key to encrypt with.",
                    "Set eda.master-key to the output of 'openssl rand -base64 32', or declare a KeyWrapper bean.");
        }
    }

    public String encrypt(byte[] secret) {
        String prefix = currentPrefix();
        return prefix
                + Base64.getEncoder()
                        .encodeToString(requireNonNull(wrappers.get(prefix)).wrap(secret.clone()));
    }

    /** Throws {@link IllegalStateException} if what has encrypted it isn't configured any more. */
    public byte[] decrypt(String encrypted) {
        int start = encrypted.indexOf(':') + 1;
        KeyWrapper wrapper = wrappers.get(encrypted.substring(0, start));
        Assert.state(
                wrapper != null,
                () -> encrypted.startsWith(SERVICE)
                        ? "It was encrypted by a KeyWrapper bean, and there is none"
                        : "It was encrypted with a master key that is neither eda.master-key nor among eda.former-master-keys");
        return wrapper.unwrap(Base64.getDecoder().decode(encrypted.substring(start)));
    }

    /** How all that is encrypted now begins. Whoever stores secrets encrypts the others again, to complete a rotation. */
    public String currentPrefix() {
        require("A secret is to be stored");
        return requireNonNull(currentPrefix);
    }

    /** How all begins that can be decrypted. */
    public Set<String> knownPrefixes() {
        return Set.copyOf(wrappers.keySet());
    }
}
