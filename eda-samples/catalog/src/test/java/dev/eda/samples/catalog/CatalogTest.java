package dev.eda.samples.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

class CatalogTest {

    private static ConfigurableApplicationContext start(String application) {
        return Catalog.start(
                application, "--server.port=0", "--spring.datasource.url=jdbc:h2:mem:catalog;DB_CLOSE_DELAY=-1");
    }

    private static RestClient client(ConfigurableApplicationContext application) {
        return RestClient.builder()
                .baseUrl("http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port"))
                .defaultHeader("Content-Type", "application/json")
                .build();
    }

    @Test
    void theStorefrontServesWhatWasPublishedBeforeItStartedAndSince() {
        try (ConfigurableApplicationContext products = start("products")) {
            RestClient owner = client(products);
            owner.put()
                    .uri("/products/42")
                    .body("{\"name\":\"Lamp\",\"price\":19.90}")
                    .retrieve()
                    .toBodilessEntity();
            owner.put().uri("/products/42/price").body("14.90").retrieve().toBodilessEntity();

            try (ConfigurableApplicationContext storefront = start("storefront")) {
                RestClient.RequestHeadersSpec<?> lamp = client(storefront).get().uri("/products/42");
                await().untilAsserted(() -> assertThat(lamp.retrieve().body(String.class))
                        .isEqualTo("{\"name\":\"Lamp\",\"price\":14.90}"));

                owner.delete().uri("/products/42").retrieve().toBodilessEntity();
                await().until(() -> lamp.exchange(
                        (request, response) -> response.getStatusCode().value() == 404));
            }
        }
    }
}
