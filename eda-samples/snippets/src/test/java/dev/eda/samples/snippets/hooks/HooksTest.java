package dev.eda.samples.snippets.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookSecretResolver;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpHeaders;

class HooksTest {

    private final WebhookRequest request =
            new WebhookRequest("http://localhost/webhooks/stripe?account=north", new HttpHeaders(), new byte[0]);

    @Test
    void onlyTheRightTokenPasses() {
        TokenValidator validator = new TokenValidator();

        assertThat(validator.verify(request.withHeader("X-Warehouse-Key", "right"), "right"))
                .isPresent();
        assertThat(validator.verify(request.withHeader("X-Warehouse-Key", "wrong"), "right"))
                .isEmpty();
        assertThat(validator.verify(request, "right")).isEmpty();
    }

    @Test
    void theQueryNamesTheTenant() {
        AccountSecrets accounts = new AccountSecrets();
        accounts.secrets.put("north", List.of("whsec_demo_north"));

        assertThat(accounts.resolve("stripe", request))
                .contains(new WebhookSecretResolver.Tenant("north", List.of("whsec_demo_north")));
    }
}
