package dev.eda.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.Names;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Other people's keys and ids may be binary or long. Those that break the rule for names are replaced by their hash. */
final class ForeignNames {

    private ForeignNames() {}

    static String fit(String name) {
        try {
            return Names.check("name", name);
        } catch (IllegalArgumentException e) {
            return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
        }
    }

    static @Nullable String orNull(@Nullable String key) {
        return key == null || key.isEmpty() ? null : fit(key);
    }
}
