package dev.eda.webhooks.web;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;

/** Answers for providers that aren't verified or aren't known, behind the application's security. */
@Controller
public final class ServletWebhookController {

    private final ServletWebhooks webhooks;

    public ServletWebhookController(ServletWebhooks webhooks) {
        this.webhooks = webhooks;
    }

    @PostMapping("#{@edaWebhookEndpoints.pattern()}")
    void receive(@PathVariable("provider") String provider, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        webhooks.answer(provider, request, response);
    }
}
