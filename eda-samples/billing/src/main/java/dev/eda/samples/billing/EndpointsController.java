package dev.eda.samples.billing;

import dev.eda.webhooks.outgoing.WebhookAttempt;
import dev.eda.webhooks.outgoing.WebhookDeliveries;
import dev.eda.webhooks.outgoing.WebhookEndpoint;
import dev.eda.webhooks.outgoing.WebhookEndpoints;
import dev.eda.webhooks.outgoing.WebhookSettings;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Both beans work for the request's tenant, so a business sees only what is its own. */
@RestController
record EndpointsController(WebhookEndpoints endpoints, WebhookDeliveries deliveries) {
    record Registration(String url, List<String> types) {}

    @PostMapping("/endpoints")
    WebhookEndpoints.WithSecret register(@RequestBody Registration wanted) {
        return endpoints.create(WebhookSettings.of(wanted.url(), wanted.types()));
    }

    @GetMapping("/endpoints/{id}/deliveries")
    List<WebhookAttempt> attempts(@PathVariable String id) {
        return deliveries.list(WebhookDeliveries.Query.all().endpoint(id));
    }

    @ExceptionHandler
    ProblemDetail refuse(IllegalArgumentException mistake) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, mistake.getMessage());
    }

    @GetMapping("/endpoints")
    List<WebhookEndpoint> list() {
        return endpoints.list();
    }

    @DeleteMapping("/endpoints/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable String id) {
        endpoints.delete(id);
    }
}
