package dev.eda.webhooks.outgoing.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.eda.TenantNames;
import dev.eda.privacy.Secrets;
import dev.eda.webhooks.outgoing.WebhookEndpoint;
import dev.eda.webhooks.outgoing.WebhookEndpoints;
import dev.eda.webhooks.outgoing.WebhookSettings;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The endpoints of whichever tenant the supplier names. */
public final class ManagedEndpoints implements WebhookEndpoints {
    private static final Duration LONGEST_OVERLAP = Duration.ofDays(365);

    private final EndpointTable table;
    private final Directory directory;
    private final SettingsCheck check;
    private final Secrets secrets;
    private final EngineClock clock;
    private final Supplier<@Nullable String> tenant;

    public ManagedEndpoints(
            EndpointTable table,
            Directory directory,
            SettingsCheck check,
            Secrets secrets,
            EngineClock clock,
            Supplier<@Nullable String> tenant) {
        this.table = table;
        this.directory = directory;
        this.check = check;
        this.secrets = secrets;
        this.clock = clock;
        this.tenant = tenant;
    }

    @Override
    public WebhookEndpoints forTenant(String name) {
        return of(TenantNames.check(name));
    }

    /** Null stands for the endpoints without a tenant. */
    public WebhookEndpoints of(@Nullable String name) {
        return new ManagedEndpoints(table, directory, check, secrets, clock, () -> name);
    }

    @Override
    public WithSecret create(WebhookSettings settings) {
        Credentials.Generated key = Credentials.generate(settings.signing());
        return new WithSecret(
                create(settings, key.secret(), key.publicKey()), requireNonNullElse(key.publicKey(), key.secret()));
    }

    @Override
    public WebhookEndpoint create(WebhookSettings settings, String secret) {
        return create(settings, secret, null);
    }

    private WebhookEndpoint create(WebhookSettings given, String secret, @Nullable String publicKey) {
        WebhookSettings settings = check.check(given);
        Credentials credentials = Credentials.of(settings, Collections.singletonList(secret));
        StoredEndpoint endpoint = new StoredEndpoint(
                "ep_" + UUID.randomUUID().toString().replace("-", ""),
                tenant.get(),
                clock.now(),
                StoredEndpoint.Target.of(settings),
                credentials.encrypt(secrets),
                publicKey,
                null,
                null);
        table.change(endpoint.id(), none -> Optional.of(endpoint));
        return endpoint.view(settings.url());
    }

    @Override
    public List<WebhookEndpoint> list() {
        directory.refresh();
        return directory.of(tenant.get()).stream()
                .map(Endpoint::view)
                .sorted(Comparator.comparing(WebhookEndpoint::createdAt).thenComparing(WebhookEndpoint::id))
                .toList();
    }

    @Override
    public Optional<WebhookEndpoint> find(String id) {
        directory.refresh();
        return Optional.ofNullable(directory.find(id))
                .filter(endpoint -> endpoint.belongsTo(tenant.get()))
                .map(Endpoint::view);
    }

    @Override
    public WebhookEndpoint change(String id, UnaryOperator<WebhookSettings> change) {
        return update(id, before -> {
            Credentials credentials = ownCredentials(before);
            StoredEndpoint.Target target = before.target();
            WebhookSettings after = check.check(change.apply(new WebhookSettings(
                    credentials.url(), target.types(), credentials.headers(), target.rate(), target.signing())));
            Assert.isTrue(
                    after.signing() == target.signing(),
                    "An endpoint's signing can't be changed. Create another endpoint.");
            return before.with(
                    StoredEndpoint.Target.of(after),
                    new Credentials(after.url(), credentials.keys(), after.headers()).encrypt(secrets),
                    before.publicKey());
        });
    }

    @Override
    public WithSecret rotate(String id, Duration overlap) {
        Assert.isTrue(
                !overlap.isNegative() && overlap.compareTo(LONGEST_OVERLAP) <= 0,
                "The overlap must be from zero to a year");
        Credentials.Generated key = Credentials.generate(
                directory.require(tenant.get(), id).stored().target().signing());
        WebhookEndpoint rotated = update(
                id,
                before -> before.with(
                        before.target(),
                        ownCredentials(before)
                                .rotated(key.secret(), clock.now(), overlap)
                                .encrypt(secrets),
                        key.publicKey()));
        return new WithSecret(rotated, requireNonNullElse(key.publicKey(), key.secret()));
    }

    private Credentials ownCredentials(StoredEndpoint endpoint) {
        Assert.isTrue(
                endpoint.credentials() != null,
                "The endpoint comes from the application's properties, and is changed there");
        return directory.credentialsOf(endpoint);
    }

    @Override
    public WebhookEndpoint disable(String id) {
        return update(
                id,
                before -> before.withState(
                        before.failingSince(),
                        requireNonNullElse(before.disabledReason(), "It was disabled on request")));
    }

    @Override
    public WebhookEndpoint enable(String id) {
        return update(id, before -> {
            Assert.isTrue(
                    before.credentials() != null || directory.isConfiguredHere(id),
                    "The endpoint is no longer in the application's properties");
            return before.disabledReason() == null ? before : before.withState(null, null);
        });
    }

    @Override
    public void delete(String id) {
        directory.require(tenant.get(), id);
        Assert.isTrue(
                !directory.isConfiguredHere(id),
                "The endpoint comes from the application's properties, and is removed there");
        table.change(id, before -> Optional.empty());
        directory.refresh();
    }

    private WebhookEndpoint update(String id, UnaryOperator<StoredEndpoint> change) {
        directory.require(tenant.get(), id);
        table.change(id, before -> Optional.of(change.apply(before.orElseThrow(Directory::unknown))));
        return directory.require(tenant.get(), id).view();
    }

    /** Encrypts with the present master key what former ones have encrypted, and returns whether there may be more. */
    public boolean completeKeyRotation() {
        List<String> stale = directory.all().stream()
                .map(Endpoint::stored)
                .filter(this::hasFormerKey)
                .map(StoredEndpoint::id)
                .limit(100)
                .toList();
        for (String id : stale) {
            table.change(
                    id,
                    row -> row.map(before -> hasFormerKey(before)
                            ? before.with(
                                    before.target(),
                                    directory.credentialsOf(before).encrypt(secrets),
                                    before.publicKey())
                            : before));
        }
        return !stale.isEmpty();
    }

    private boolean hasFormerKey(StoredEndpoint endpoint) {
        String encrypted = endpoint.credentials();
        return encrypted != null
                && secrets.isConfigured()
                && !encrypted.startsWith(secrets.currentPrefix())
                && secrets.knownPrefixes().stream().anyMatch(encrypted::startsWith);
    }
}
