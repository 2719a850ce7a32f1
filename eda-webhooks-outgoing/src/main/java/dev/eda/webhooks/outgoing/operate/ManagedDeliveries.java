package dev.eda.webhooks.outgoing.operate;

import dev.eda.Digest;
import dev.eda.TenantNames;
import dev.eda.spi.Outgoing;
import dev.eda.webhooks.outgoing.WebhookAttempt;
import dev.eda.webhooks.outgoing.WebhookDeliveries;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.log.DeliveryLog;
import dev.eda.webhooks.outgoing.log.Webhook;
import dev.eda.webhooks.outgoing.send.Bodies;
import dev.eda.webhooks.outgoing.send.WebhookQueue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The deliveries of whichever tenant the supplier names. */
public final class ManagedDeliveries implements WebhookDeliveries {
    private final DeliveryLog log;
    private final PastEvents past;
    private final Directory directory;
    private final WebhookQueue queue;
    private final Supplier<@Nullable String> tenant;

    public ManagedDeliveries(DeliveryLog log, PastEvents past, Supplier<@Nullable String> tenant) {
        this.log = log;
        this.past = past;
        this.directory = past.fanOut().directory();
        this.queue = past.fanOut().queue();
        this.tenant = tenant;
    }

    @Override
    public WebhookDeliveries forTenant(String name) {
        return of(TenantNames.check(name));
    }

    /** Null stands for the deliveries without a tenant. */
    WebhookDeliveries of(@Nullable String name) {
        return new ManagedDeliveries(log, past, () -> name);
    }

    @Override
    public List<WebhookAttempt> list(Query query) {
        return log.list(tenant.get(), query);
    }

    @Override
    public void resend(long attemptId) {
        DeliveryLog.Entry entry = log.find(tenant.get(), attemptId)
                .orElseThrow(() -> new IllegalArgumentException("There is no such attempt"));
        Endpoint endpoint = enabled(entry.attempt().endpointId());
        if (!queue.hasten(endpoint.id(), entry.messageId())) {
            // Otherwise an attempt is due or under way.
            log.endOf(tenant.get(), entry)
                    .ifPresent(last -> queueAgain(List.of(last.attempt().id()), true));
        }
    }

    @Override
    public long resendFailures(String endpointId, Instant since) {
        enabled(endpointId);
        // What fails again meanwhile isn't sent once more.
        long newest = log.newestId();
        long count = 0;
        List<DeliveryLog.Entry> page = log.failures(tenant.get(), endpointId, since, 0, newest);
        while (!page.isEmpty()) {
            count += queueAgain(
                    page.stream()
                            .map(DeliveryLog.Entry::attempt)
                            .filter(attempt -> attempt.outcome() == WebhookAttempt.Outcome.GIVEN_UP)
                            .map(WebhookAttempt::id)
                            .toList(),
                    false);
            count += page.stream()
                    .filter(entry -> entry.attempt().outcome() == WebhookAttempt.Outcome.FAILED)
                    .map(DeliveryLog.Entry::messageId)
                    .distinct()
                    .filter(messageId -> queue.hasten(endpointId, messageId))
                    .count();
            page = log.failures(
                    tenant.get(),
                    endpointId,
                    since,
                    page.get(page.size() - 1).attempt().id(),
                    newest);
        }
        return count;
    }

    private int queueAgain(List<Long> attemptIds, boolean evenIfResent) {
        List<Outgoing> queued = new ArrayList<>();
        queue.commit(() -> {
            log.takeForResending(attemptIds, evenIfResent)
                    .forEach(webhook -> queued.add(queue.prepare(webhook, directory.revision(), Map.of())));
            return queued;
        });
        return queued.size();
    }

    @Override
    public String sendTest(String endpointId) {
        Endpoint endpoint = directory.require(tenant.get(), endpointId);
        String id = "msg_" + Digest.of(UUID.randomUUID().toString());
        String body = Bodies.standard(
                TEST_TYPE, past.engine().workers().clock().now(), "{\"endpointId\":\"" + endpoint.id() + "\"}");
        queue.add(List.of(queue.prepare(
                new Webhook(id, endpoint.id(), tenant.get(), id, TEST_TYPE, null, body, null),
                directory.revision(),
                Map.of())));
        return id;
    }

    @Override
    public long sendPast(String endpointId, Instant from, Instant until) {
        Assert.isTrue(!until.isBefore(from), "The period ends before it begins");
        return past.send(enabled(endpointId), from, until);
    }

    private Endpoint enabled(String id) {
        Endpoint endpoint = directory.require(tenant.get(), id);
        Assert.isTrue(endpoint.isEnabled(), "The endpoint is disabled. Enable it first.");
        return endpoint;
    }
}
