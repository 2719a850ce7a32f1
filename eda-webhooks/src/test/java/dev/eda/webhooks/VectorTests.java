package dev.eda.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.webhooks.provider.Presets;
import dev.eda.webhooks.verify.SchemeValidator;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Known answers that the providers publish, from the file that {@code EDA_WEBHOOK_VECTORS} names. */
@EnabledIfEnvironmentVariable(named = "EDA_WEBHOOK_VECTORS", matches = ".+")
class VectorTests {

    @TestFactory
    Stream<DynamicTest> validatorsAgree() {
        JsonNode vectors = JsonMapper.shared().readTree(Path.of(System.getenv("EDA_WEBHOOK_VECTORS")));
        assertThat(vectors.size()).isPositive();
        return vectors.valueStream()
                .map(vector -> DynamicTest.dynamicTest(
                        vector.get("name").asString(),
                        () -> assertThat(accepts(vector) ? "accept" : "reject")
                                .isEqualTo(vector.get("expect").asString())));
    }

    private static boolean accepts(JsonNode vector) {
        HttpHeaders headers = new HttpHeaders();
        vector.get("headers").forEachEntry((name, value) -> headers.add(name, value.asString()));
        WebhookRequest request = new WebhookRequest(
                vector.get("url").asString(),
                headers,
                Base64.getDecoder().decode(vector.get("bodyBase64").asString()));
        return new SchemeValidator(Presets.named(vector.get("validator").asString())
                        .orElseThrow()
                        .schemes())
                .verify(request, vector.get("secret").asString())
                .filter(verified -> verified.signedAt() == null
                        || Math.abs(verified.signedAt().getEpochSecond()
                                        - vector.get("now").asLong())
                                <= 300)
                .isPresent();
    }
}
