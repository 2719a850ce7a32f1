package dev.eda.webhooks.web;

import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Answers for providers that aren't verified or aren't known, behind the application's security. */
@Controller
public final class ReactiveWebhookController {

    private final ReactiveWebhooks webhooks;

    public ReactiveWebhookController(ReactiveWebhooks webhooks) {
        this.webhooks = webhooks;
    }

    @PostMapping("#{@edaWebhookEndpoints.pattern()}")
    Mono<Void> receive(@PathVariable("provider") String provider, ServerWebExchange exchange) {
        return webhooks.answer(provider, exchange);
    }
}
