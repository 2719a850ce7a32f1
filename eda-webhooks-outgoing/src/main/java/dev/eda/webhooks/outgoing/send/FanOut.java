package dev.eda.webhooks.outgoing.send;

import dev.eda.DeliveryContext;
import dev.eda.Digest;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.TenantNames;
import dev.eda.codec.EventClass;
import dev.eda.spi.Listener;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.webhooks.outgoing.endpoint.AllowedTypes;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.log.Webhook;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** The listener that queues a webhook for each endpoint that wants an event. If it runs twice, both have the same id. */
public record FanOut(AllowedTypes types, Directory directory, Bodies bodies, WebhookQueue queue)
        implements Listener.Handler {
    private static final String LISTENER_ID = "eda-webhook-fan-out";

    /** A batch times a tenant's endpoints could fill the heap, so they are stored in parts of about this size. */
    private static final int PART_BYTES = 256 << 10;

    /** An event that arrives this long after it was made has waited, as a timer's does. */
    private static final Duration WAITED = Duration.ofSeconds(2);

    private static final Set<String> NOT_COPIED =
            Set.of(EventHeaders.SENDER, EventHeaders.CAUSATION_DEPTH, EventClass.CLASS_HEADER);

    public Subscriber subscriber() {
        Listener listener = new Listener(
                LISTENER_ID,
                Set.of(),
                List.of(new Selector(types.patterns(), Set.of(), Set.of(), 0, null)),
                Map.of(),
                new Listener.Options(null, true, true, null, null, null),
                this);
        return new Subscriber(LISTENER_ID, List.of(listener), true);
    }

    @Override
    public void handle(List<EventEnvelope> events, DeliveryContext context) {
        handle(events, context, index -> context.arrivedAt());
    }

    @Override
    public void handle(List<EventEnvelope> events, DeliveryContext context, IntFunction<Instant> arrivals) {
        directory.refresh();
        Batch batch = new Batch();
        for (int i = 0; i < events.size(); i++) {
            EventEnvelope event = events.get(i);
            Instant arrivedAt = arrivals.apply(i);
            Instant happenedAt = arrivedAt.isAfter(event.timestamp().plus(WAITED)) ? arrivedAt : event.timestamp();
            batch.add(
                    event,
                    directory.of(event.tenant()).stream()
                            .filter(endpoint -> endpoint.isEnabled()
                                    && !happenedAt.isBefore(endpoint.stored().createdAt())
                                    && wants(endpoint, event.eventType()))
                            .toList());
        }
        batch.flush();
    }

    public boolean wants(Endpoint endpoint, String type) {
        return endpoint.subscribesTo(type) && types.allows(type);
    }

    public Batch newBatch() {
        return new Batch();
    }

    /** Webhooks on their way to the queue, in order. One thread uses it, in the events' tenant. */
    public final class Batch {
        private List<Outgoing> part = new ArrayList<>();
        private long bytes;

        /** Returns whether anything is sent. */
        public boolean add(EventEnvelope event, List<Endpoint> endpoints) {
            Bodies.Body body = endpoints.isEmpty() ? null : bodies.of(event).orElse(null);
            if (body == null) {
                return false;
            }
            String key = TenantNames.keyOf(event);
            String digest = key == null ? null : Webhook.keyOf(event.destination(), key);
            Map<String, String> headers = new LinkedHashMap<>(event.headers());
            headers.keySet().removeAll(NOT_COPIED);
            headers.put(EventHeaders.CAUSATION_ID, event.eventId());
            for (Endpoint endpoint : endpoints) {
                // An event's own id may hold a dot, which the signature's format forbids.
                String id = "msg_"
                        + Digest.of(endpoint.id(), event.destination(), event.eventType(), TenantNames.idOf(event));
                Webhook webhook = new Webhook(
                        id,
                        endpoint.id(),
                        event.tenant(),
                        event.eventId(),
                        event.eventType(),
                        digest,
                        body.plain(),
                        body.personal());
                Outgoing queued = queue.prepare(webhook, directory.revision(), headers);
                part.add(queued);
                bytes += queued.envelope().rawPayload().toJson().length;
                if (bytes >= PART_BYTES) {
                    flush();
                }
            }
            return true;
        }

        public void flush() {
            queue.add(part);
            part = new ArrayList<>();
            bytes = 0;
        }
    }
}
