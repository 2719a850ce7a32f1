package dev.eda.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/**
 * The {@code eda.schema-registry.*} properties.
 *
 * @param url Address of a registry with Confluent's API. Several are tried in turn.
 * @param username User or API key, for basic authentication.
 * @param password Password or API secret, for basic authentication.
 * @param token Bearer token, in place of a user and a password.
 * @param sslBundle Name of the SSL bundle with the certificates to trust and to present.
 * @param autoRegister Whether to register a schema that its subject doesn't have yet.
 */
@ConfigurationProperties("eda.schema-registry")
public record SchemaRegistryProperties(
        @DefaultValue List<String> url,
        @Nullable String username,
        @Nullable String password,
        @Nullable String token,
        @Nullable String sslBundle,
        @DefaultValue("true") boolean autoRegister) {

    static final String URL = "eda.schema-registry.url";

    /** The errors don't repeat the address, since it may hold a password. */
    List<String> addresses() {
        List<String> addresses = url.stream()
                .filter(StringUtils::hasText)
                .map(each -> each.strip().replaceAll("/+$", ""))
                .toList();
        for (String address : addresses) {
            if (!isPlainAddress(address)) {
                throw new EdaConfigurationException(
                        "The property " + URL + " can't be used.",
                        "Use an address such as https://registry.example.com, and put any credentials into eda.schema-registry.username and .password.");
            }
        }
        return addresses;
    }

    private static boolean isPlainAddress(String address) {
        try {
            return address.matches("(?i)https?://[^@?#]+")
                    && URI.create(address).getHost() != null;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    /** The value of the header {@code Authorization}, if there is to be one. */
    @Nullable
    String authorization() {
        if (StringUtils.hasText(token)) {
            if (StringUtils.hasText(username) || !token.strip().matches("\\p{Graph}+")) {
                throw new EdaConfigurationException(
                        "The property eda.schema-registry.token can't be used.",
                        "Set it to the bare token, and remove eda.schema-registry.username.");
            }
            return "Bearer " + token.strip();
        }
        return StringUtils.hasText(username)
                ? "Basic "
                        + Base64.getEncoder()
                                .encodeToString(
                                        (username.strip() + ":" + requireNonNullElse(password, "")).getBytes(UTF_8))
                : null;
    }

    /** A record's own would print the password. */
    @Override
    public String toString() {
        return "SchemaRegistryProperties";
    }
}
