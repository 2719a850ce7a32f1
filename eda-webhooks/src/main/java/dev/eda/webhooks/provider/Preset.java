package dev.eda.webhooks.provider;

import dev.eda.webhooks.verify.Scheme;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a provider does unless it is configured otherwise.
 *
 * @param schemes none for a sender that isn't verified
 * @param redacted the fields that hold credentials, at any depth
 * @param maxBodyBytes null for the general limit
 * @param tolerance null for the general one
 */
public record Preset(
        List<Scheme> schemes,
        Source id,
        Source type,
        ReplyStyle reply,
        Set<Trait> traits,
        Set<String> redacted,
        @Nullable Integer maxBodyBytes,
        @Nullable Duration tolerance) {

    static Preset of(Source id, Source type, Scheme... schemes) {
        return new Preset(List.of(schemes), id, type, ReplyStyle.JSON, Set.of(), Set.of(), null, null);
    }

    Preset replying(ReplyStyle style) {
        return new Preset(schemes, id, type, style, traits, redacted, maxBodyBytes, tolerance);
    }

    Preset with(Trait... more) {
        return new Preset(schemes, id, type, reply, Set.of(more), redacted, maxBodyBytes, tolerance);
    }

    Preset redacting(String... fields) {
        return new Preset(schemes, id, type, reply, traits, Set.of(fields), maxBodyBytes, tolerance);
    }

    Preset upToMegabytes(int limit) {
        return new Preset(schemes, id, type, reply, traits, redacted, limit << 20, tolerance);
    }

    Preset tolerating(Duration age) {
        return new Preset(schemes, id, type, reply, traits, redacted, maxBodyBytes, age);
    }
}
