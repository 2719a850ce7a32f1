package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.spi.EventPattern;
import dev.eda.spi.Rate;
import dev.eda.webhooks.outgoing.WebhookEndpoint;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** One revision of an endpoint, ready for use. Thread-safe. */
public final class Endpoint {
    private final StoredEndpoint stored;
    private final List<EventPattern> patterns;
    private final @Nullable Rate rate;
    private final SingletonSupplier<Credentials> credentials;

    Endpoint(StoredEndpoint stored, Supplier<Credentials> credentials) {
        this.stored = stored;
        this.patterns = stored.target().types().stream().map(EventPattern::of).toList();
        this.rate = SettingsCheck.rateOf(stored.target().rate());
        this.credentials = SingletonSupplier.of(credentials);
    }

    public String id() {
        return stored.id();
    }

    public StoredEndpoint stored() {
        return stored;
    }

    public boolean isEnabled() {
        return stored.disabledReason() == null;
    }

    public boolean belongsTo(@Nullable String tenant) {
        return Objects.equals(stored.tenant(), tenant);
    }

    public boolean subscribesTo(String type) {
        return AllowedTypes.matchesAny(patterns, type);
    }

    public @Nullable Rate rate() {
        return rate;
    }

    /** They are decrypted on first use, so one endpoint's lost key harms no other. */
    public Credentials credentials() {
        return credentials.obtain();
    }

    /** An endpoint whose credentials this instance lacks can still be listed, disabled and deleted. */
    public WebhookEndpoint view() {
        try {
            return stored.view(credentials().url());
        } catch (RuntimeException unreadable) {
            // This isn't a valid URL, so a form that sends it back can't overwrite the real one.
            return stored.view(stored.target().host() + "/<unknown>");
        }
    }
}
