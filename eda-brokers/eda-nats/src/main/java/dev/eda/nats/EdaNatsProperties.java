package dev.eda.nats;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code eda.nats.*} properties.
 *
 * @param url The servers, separated by commas. Each may have a user and a password, or a token.
 * @param username The user to log in as.
 * @param password That user's password.
 * @param credentials The path of a credentials file, with a JWT and its seed.
 * @param sslBundle The SSL bundle to connect with.
 * @param syncAlways Whether the servers have sync_interval set to always, which a client can't find out.
 */
@ConfigurationProperties("eda.nats")
public record EdaNatsProperties(
        @DefaultValue("nats://localhost:4222") String url,
        @Nullable String username,
        @DefaultValue("") String password,
        @Nullable String credentials,
        @Nullable String sslBundle,
        @DefaultValue("false") boolean syncAlways) {

    /** A record's own would print the password. */
    @Override
    public String toString() {
        return "EdaNatsProperties";
    }
}
