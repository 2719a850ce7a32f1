package dev.eda.webhooks.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.webhooks.WebhookRequest;
import java.util.List;
import java.util.function.BiFunction;

/** What a scheme signs. */
public interface Content {

    /** Each form in which the sender may have signed this request, as parts to run together. None refuses it. */
    List<List<byte[]>> candidates(WebhookRequest request, String timestamp);

    /** Adds whatever a sender puts into a request before signing it. */
    default WebhookRequest prepare(WebhookRequest request) {
        return request;
    }

    /** Content that is some text and then the body. */
    record Prefixed(BiFunction<WebhookRequest, String, String> prefixOf) implements Content {

        public static final Prefixed BODY = new Prefixed((request, timestamp) -> "");

        /** The timestamp between two pieces of text, and then the body. */
        public static Prefixed timestamp(String before, String after) {
            return new Prefixed((request, timestamp) -> before + timestamp + after);
        }

        @Override
        public List<List<byte[]>> candidates(WebhookRequest request, String timestamp) {
            return List.of(List.of(prefixOf.apply(request, timestamp).getBytes(UTF_8), request.body()));
        }
    }
}
