package dev.eda.webhooks.intake;

import static java.util.Objects.requireNonNull;

import dev.eda.EventTooLargeException;
import dev.eda.actuator.observe.WebhookMonitor;
import dev.eda.bridge.Acceptor;
import dev.eda.bridge.ClaimHeldException;
import dev.eda.bridge.StoreTimeoutException;
import dev.eda.engine.ModuleContext;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import dev.eda.webhooks.provider.Trait;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Takes a delivery through its steps: verify, decode, publish once, reply. It blocks, and is thread-safe. */
public final class Intake {

    private static final Log log = LogFactory.getLog(Intake.class);
    private static final Duration WARN_EVERY = Duration.ofMinutes(1);

    private record Steps(BodyDecoder decoder, EventMaker maker, Acceptor acceptor) {}

    private final Map<String, Steps> byEndpoint = new HashMap<>();
    private final BodyReader bodies = new BodyReader(Runtime.getRuntime().maxMemory());
    private final Map<String, Stopwatch> sinceWarned = new ConcurrentHashMap<>();
    private final ModuleContext engine;
    private final WebhookMonitor monitor;

    public Intake(
            Endpoints endpoints,
            Function<Endpoint, Acceptor> acceptorOf,
            ModuleContext engine,
            WebhookMonitor monitor) {
        this.engine = engine;
        this.monitor = monitor;
        String application =
                engine.settings().namespace() + "/" + engine.settings().storedName();
        for (Endpoint endpoint : endpoints.all()) {
            Acceptor acceptor = acceptorOf.apply(endpoint);
            EventMaker maker = new EventMaker(
                    endpoint,
                    application,
                    !acceptor.isAtomic(),
                    engine.tenants().isDeclared(),
                    engine.payloads().mapper());
            byEndpoint.put(endpoint.id(), new Steps(new BodyDecoder(endpoint), maker, acceptor));
        }
    }

    /** Never throws: whatever goes wrong is in the reply. */
    public Reply receive(Endpoint endpoint, Incoming incoming) {
        try {
            boolean handshake =
                    incoming.method().equals("GET") && endpoint.traits().contains(Trait.HUB_HANDSHAKE);
            if (!incoming.method().equals("POST") && !handshake) {
                incoming.body().discard();
                throw new Refusal(Refusal.Code.METHOD_NOT_ALLOWED, "Webhooks are sent by POST.");
            }
            return bodies.withBody(incoming, endpoint.maxBodyBytes(), body -> {
                WebhookRequest request =
                        new WebhookRequest(endpoint.calledUrl(incoming.url()), incoming.headers(), body.content());
                return Handshakes.unsigned(endpoint, incoming.method(), request)
                        .orElseGet(() -> take(endpoint, request, body.compressed()));
            });
        } catch (Refusal refusal) {
            return refuse(endpoint, refusal);
        } catch (EventTooLargeException e) {
            return refuse(
                    endpoint,
                    new Refusal(Refusal.Code.PAYLOAD_TOO_LARGE, "The body is larger than the event bus can carry."));
        } catch (StoreTimeoutException e) {
            return refuse(
                    endpoint,
                    new Refusal(Refusal.Code.BUSY, "The database didn't confirm the delivery in time. Try again."));
        } catch (ClaimHeldException e) {
            return refuse(
                    endpoint, new Refusal(Refusal.Code.BUSY, "The same delivery is still being processed. Try again."));
        } catch (RuntimeException e) {
            log.error("A webhook from " + endpoint.id() + " couldn't be published, and is answered 503", e);
            return problem(endpoint, new Refusal(Refusal.Code.PUBLISH_FAILED, "The delivery wasn't taken. Try again."));
        }
    }

    /** Answers a request for a provider that isn't configured. Its id is noted if it could be a misspelt one. */
    public Reply noSuchProvider(String id) {
        monitor.webhook(
                "(unknown)",
                "provider_not_found",
                "No provider " + (id.matches("[\\w.-]{1,24}") ? "'" + id + "'" : "of that id") + " is configured.");
        return Reply.noSuchProvider(id);
    }

    private Reply take(Endpoint endpoint, WebhookRequest request, byte @Nullable [] compressed) {
        Steps steps = requireNonNull(byEndpoint.get(endpoint.id()));
        // Senders sign by the real time, whatever a test has done to the bus's clock.
        Sender sender = Sender.verify(endpoint, request, compressed, Instant.now());
        List<JsonCopier.Body> decoded = steps.decoder().decode(request);
        if (decoded.isEmpty()) {
            return Reply.EMPTY;
        }
        return Handshakes.signed(endpoint, decoded.get(0)).orElseGet(() -> {
            Instant now = engine.workers().clock().now();
            List<WebhookEvent> events = steps.maker().make(request, sender, decoded, now);
            // Only the signature says whose they are. A filter may have taken this thread's tenant from any header.
            return engine.tenants().within(null, () -> publish(endpoint, steps.acceptor(), events));
        });
    }

    private Reply publish(Endpoint endpoint, Acceptor acceptor, List<WebhookEvent> events) {
        List<Boolean> fresh = acceptor.acceptOnce(
                events.stream()
                        .map(event ->
                                new Acceptor.Candidate(engine.pipeline().prepare(event.envelope()), event.receipts()))
                        .toList(),
                engine.monitor());
        int first = fresh.indexOf(true);
        monitor.webhook(endpoint.id(), first < 0 ? "duplicate" : "accepted", null);
        return Reply.taken(endpoint, events.get(Math.max(0, first)), first < 0);
    }

    /** Anyone can cause refusals, so each kind is worth a warning only once a minute. */
    private Reply refuse(Endpoint endpoint, Refusal refusal) {
        String kind = endpoint.id() + " with WEBHOOK_" + refusal.code();
        Stopwatch since = sinceWarned.get(kind);
        if (since == null || since.hasReached(WARN_EVERY)) {
            sinceWarned.put(kind, engine.workers().stopwatch());
            log.warn("Refused a webhook for " + kind + ". " + refusal.getMessage());
        } else if (log.isDebugEnabled()) {
            log.debug("Refused a webhook for " + kind + ". " + refusal.getMessage());
        }
        return problem(endpoint, refusal);
    }

    private Reply problem(Endpoint endpoint, Refusal refusal) {
        monitor.webhook(endpoint.id(), refusal.code().name().toLowerCase(Locale.ROOT), refusal.getMessage());
        return Reply.problem(endpoint.id(), refusal);
    }
}
