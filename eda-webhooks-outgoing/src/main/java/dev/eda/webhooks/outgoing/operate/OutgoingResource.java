package dev.eda.webhooks.outgoing.operate;

import static java.util.Objects.requireNonNullElse;

import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.spi.Tenants;
import dev.eda.webhooks.outgoing.WebhookAttempt;
import dev.eda.webhooks.outgoing.WebhookDeliveries;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.endpoint.ManagedEndpoints;
import dev.eda.webhooks.outgoing.endpoint.StoredEndpoint;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The endpoints and their attempts, for an operator. A request that is in a tenant sees only that tenant's. */
public record OutgoingResource(
        Directory directory, ManagedEndpoints endpoints, ManagedDeliveries deliveries, Tenants tenants)
        implements EdaResource {
    /** A page of a list, with the {@code after} of the next one. */
    public record Page(List<?> items, @Nullable String next) {}

    /** A URL's path or query may be a credential. */
    public record EndpointView(
            String id,
            @Nullable String tenant,
            String host,
            @Nullable Object url,
            List<String> types,
            @Nullable Instant failingSince,
            @Nullable String disabledReason) {}

    public record AttemptView(
            long id,
            String eventId,
            String eventType,
            int number,
            Instant at,
            long millis,
            WebhookAttempt.Outcome outcome,
            @Nullable Integer status,
            @Nullable Object reply,
            @Nullable String error) {}

    @Override
    public String name() {
        return "outgoing-webhooks";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        if (request.is()) {
            return endpoints(request.allow("tenant", "id", "after", "limit"));
        }
        return request.is("attempts") ? attempts(request.allow("id", "after", "limit")) : null;
    }

    private Page endpoints(EdaRequest request) {
        String tenant = request.text("tenant");
        String id = request.text("id");
        String after = requireNonNullElse(request.text("after"), "");
        List<EndpointView> page = visible()
                .filter(endpoint -> (tenant == null || endpoint.belongsTo(tenant))
                        && (id == null || endpoint.id().equals(id))
                        && endpoint.id().compareTo(after) > 0)
                .sorted(Comparator.comparing(Endpoint::id))
                .limit(request.limit())
                .map(endpoint -> view(endpoint, request))
                .toList();
        return new Page(
                page,
                page.size() < request.limit() ? null : page.get(page.size() - 1).id());
    }

    /** The URL is decrypted only if it is shown, since that may be a call to a key service. */
    private static EndpointView view(Endpoint endpoint, EdaRequest request) {
        StoredEndpoint stored = endpoint.stored();
        return new EndpointView(
                stored.id(),
                stored.tenant(),
                stored.target().host(),
                request.shown(request.showValues() ? endpoint.view().url() : ""),
                stored.target().types(),
                stored.failingSince(),
                stored.disabledReason());
    }

    private Page attempts(EdaRequest request) {
        Endpoint endpoint = find(request.required("id"));
        WebhookDeliveries.Query query =
                WebhookDeliveries.Query.all().endpoint(endpoint.id()).limit(request.limit());
        List<AttemptView> page = deliveries
                .of(endpoint.stored().tenant())
                .list(request.text("after") == null ? query : query.before(attemptId(request.required("after"))))
                .stream()
                .map(each -> new AttemptView(
                        each.id(),
                        each.eventId(),
                        each.eventType(),
                        each.number(),
                        each.at(),
                        each.duration().toMillis(),
                        each.outcome(),
                        each.status(),
                        request.shown(each.reply()),
                        each.error()))
                .toList();
        return new Page(
                page,
                page.size() < request.limit()
                        ? null
                        : Long.toString(page.get(page.size() - 1).id()));
    }

    /** The path is the endpoint's id, the action, and for a resend of one attempt that attempt's id. */
    @Override
    public @Nullable Object write(EdaRequest request) {
        List<String> path = request.allow().path();
        if (path.size() < 2) {
            return null;
        }
        Endpoint endpoint = find(path.get(0));
        String id = endpoint.id();
        String tenant = endpoint.stored().tenant();
        if (request.is(id, "enable")) {
            endpoints.of(tenant).enable(id);
        } else if (request.is(id, "disable")) {
            endpoints.of(tenant).disable(id);
        } else if (request.is(id, "test")) {
            deliveries.of(tenant).sendTest(id);
        } else if (request.is(id, "resend")) {
            deliveries.of(tenant).resendFailures(id, Instant.EPOCH);
        } else if (request.is(id, "resend", path.get(path.size() - 1))) {
            deliveries.of(tenant).resend(attemptId(path.get(2)));
        } else {
            return null;
        }
        LogFactory.getLog(OutgoingResource.class)
                .info(request.who() + " has asked to " + path.get(1) + " at the webhook endpoint " + id);
        return view(find(id), request);
    }

    private static long attemptId(String text) {
        Assert.isTrue(text.matches("\\d{1,18}"), "An attempt's id is a number");
        return Long.parseLong(text);
    }

    private Endpoint find(String id) {
        return visible()
                .filter(endpoint -> endpoint.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no such endpoint"));
    }

    private Stream<Endpoint> visible() {
        directory.refresh();
        String tenant = tenants.current();
        return (tenant == null ? directory.all() : directory.of(tenant)).stream();
    }
}
