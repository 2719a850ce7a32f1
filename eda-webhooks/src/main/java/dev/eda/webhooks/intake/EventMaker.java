package dev.eda.webhooks.intake;

import dev.eda.Digest;
import dev.eda.EventEnvelope;
import dev.eda.JsonCodec;
import dev.eda.Names;
import dev.eda.Payload;
import dev.eda.codec.JsonObjects;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.provider.Endpoint;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;
import tools.jackson.databind.json.JsonMapper;

/** Makes the envelopes of one provider's deliveries. */
final class EventMaker {

    /**
     * Proxies and senders add credentials under many names, and a header that is dropped by mistake costs little.
     * Proxies also repeat the URL, whose query may hold one.
     */
    private static final Pattern CREDENTIAL = Pattern.compile(
            "auth(?!or\\b)|cookie|signature|hmac|token|secret|passw|credential|jwt|session|assertion|oidc|api[-_]?key|access[-_]?key"
                    + "|-ur[il]$|original-path");

    private final Endpoint endpoint;
    private final String application;
    private final boolean stableIds;
    private final boolean hasTenants;
    private final JsonCodec codec;
    private final Set<String> credentialHeaders = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final ConcurrentLruCache<String, Boolean> isCredential =
            new ConcurrentLruCache<>(256, this::holdsCredential);

    /**
     * Creates the maker.
     *
     * @param application keeps receipts apart from those of other applications in the same store
     * @param stableIds whether a repeat gets the same event id. Where a crash can come between publishing and the
     *     receipt, that lets transactional listeners recognise it.
     * @param hasTenants whether the application has a {@code TenantContext}, so that the sender's tenant is the event's
     */
    EventMaker(Endpoint endpoint, String application, boolean stableIds, boolean hasTenants, JsonMapper mapper) {
        this.hasTenants = hasTenants;
        this.endpoint = endpoint;
        this.application = application;
        this.stableIds = stableIds;
        this.codec = new JsonCodec(mapper);
        if (endpoint.trust() != null) {
            credentialHeaders.addAll(endpoint.trust().validator().credentialHeaders());
        }
    }

    List<WebhookEvent> make(WebhookRequest request, Sender sender, List<JsonCopier.Body> bodies, Instant now) {
        Map<String, String> headers = new TreeMap<>();
        request.headers().forEach((name, values) -> {
            if (!isCredential.get(name) && values.stream().noneMatch(sender::hasSecret)) {
                headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values));
            }
        });
        return IntStream.range(0, bodies.size())
                .mapToObj(index -> make(request, sender, headers, bodies.get(index), index, now))
                .toList();
    }

    private WebhookEvent make(
            WebhookRequest request,
            Sender sender,
            Map<String, String> headers,
            JsonCopier.Body body,
            int index,
            Instant now) {
        Endpoint.Naming naming = endpoint.naming();
        String idempotencyKey = naming.id().find(request, body.values()).orElse(null);
        List<String> receipts = receipts(sender, idempotencyKey, index);
        String type = SafeText.of(
                naming.type().find(request, body.values()).map(String::strip).orElse("unknown")
                        + naming.subtype()
                                .find(request, body.values())
                                .map(subtype -> "." + subtype.strip())
                                .orElse(""));
        EventEnvelope.Builder builder = EventEnvelope.builder(
                        naming.destination(), naming.eventType().replace("{type}", type))
                .timestamp(now);
        String id = stableIds && !receipts.isEmpty()
                ? asUuid(receipts.get(0)).toString()
                : builder.build().eventId();

        Map<String, @Nullable Object> payload = new LinkedHashMap<>();
        payload.put("id", id);
        payload.put("provider", endpoint.id());
        payload.put("type", type);
        payload.put("receivedAt", now.toString());
        payload.put("idempotencyKey", idempotencyKey);
        payload.put("headers", headers);
        builder.eventId(id).headers(Map.of("x-webhook-provider", endpoint.id(), "x-webhook-event-id", id));
        if (sender.tenant() != null) {
            payload.put("tenant", sender.tenant());
            builder.header("x-webhook-tenant", sender.tenant());
            if (hasTenants) {
                builder.tenant(sender.tenant());
            }
        }
        naming.key().find(request, body.values()).map(EventMaker::usableKey).ifPresent(builder::key);
        builder.payload(Payload.of(
                JsonObjects.withField(JsonCopier.JSON.writeValueAsBytes(payload), "body", body.json()), codec));
        return new WebhookEvent(builder.build(), idempotencyKey, receipts);
    }

    private List<String> receipts(Sender sender, @Nullable String idempotencyKey, int index) {
        // A resolver may take its id from the request, and only the last part of a digest may hold any character.
        String tenant = sender.tenant() == null ? "" : Digest.of(sender.tenant());
        List<String> receipts = new ArrayList<>(2);
        if (idempotencyKey != null) {
            receipts.add(Digest.of(application, endpoint.id(), tenant, "id", idempotencyKey));
        }
        if (sender.signedContent() != null) {
            receipts.add(
                    Digest.of(application, endpoint.id(), tenant, "content", sender.signedContent() + "/" + index));
        }
        return receipts;
    }

    /** The digest as a UUID of version 8, which RFC 9562 leaves to the application. */
    private static UUID asUuid(String digest) {
        ByteBuffer bits = ByteBuffer.wrap(Base64.getUrlDecoder().decode(digest));
        return new UUID((bits.getLong() & ~0xF000L) | 0x8000, (bits.getLong() >>> 2) | Long.MIN_VALUE);
    }

    /** A sender's value may break the rules for keys, and its digest orders events just as well. */
    private static String usableKey(String value) {
        try {
            return Names.check("key", value);
        } catch (IllegalArgumentException e) {
            return Digest.of(value);
        }
    }

    private boolean holdsCredential(String header) {
        return credentialHeaders.contains(header)
                || (CREDENTIAL.matcher(header.toLowerCase(Locale.ROOT)).find()
                        && endpoint.naming().id().headers().stream().noneMatch(header::equalsIgnoreCase));
    }
}
