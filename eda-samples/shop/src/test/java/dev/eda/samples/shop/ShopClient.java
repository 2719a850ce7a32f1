package dev.eda.samples.shop;

import dev.eda.webhooks.WebhookRequest;
import java.time.Duration;
import java.util.Map;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;

/** Talks to a shop on this machine. */
final class ShopClient {

    private final RestClient http;

    ShopClient(int port) {
        JdkClientHttpRequestFactory requests = new JdkClientHttpRequestFactory();
        requests.setReadTimeout(Duration.ofMinutes(1));
        http = RestClient.builder()
                .requestFactory(requests)
                .baseUrl("http://127.0.0.1:" + port)
                .build();
    }

    long place(String sku, int quantity) {
        return post("/orders", Map.of("sku", sku, "quantity", quantity, "email", "customer@example.com"))
                .get("id")
                .asLong();
    }

    String statusOf(long order) {
        return get("/orders/" + order).get("status").asString();
    }

    JsonNode get(String path) {
        return http.get().uri(path).retrieve().body(JsonNode.class);
    }

    JsonNode post(String path, Object body) {
        return http.post()
                .uri(path)
                .contentType(MediaType.APPLICATION_JSON)
                .body(body)
                .retrieve()
                .body(JsonNode.class);
    }

    int deliver(WebhookRequest webhook) {
        return http.post()
                .uri(webhook.url())
                .headers(headers -> headers.addAll(webhook.headers()))
                .body(webhook.body())
                .exchange((request, response) -> response.getStatusCode().value());
    }

    void put(String path) {
        http.put().uri(path).retrieve().toBodilessEntity();
    }
}
