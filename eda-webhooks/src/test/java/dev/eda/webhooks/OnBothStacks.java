package dev.eda.webhooks;

import static dev.eda.webhooks.Senders.SECRET;

import dev.eda.webhooks.TestApp.Stack;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.Ordered;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** A suite that runs over Tomcat and over Netty. Its subclasses share one application on each. */
@ParameterizedClass
@EnumSource(
        value = Stack.class,
        names = {"MVC", "WEBFLUX"})
@ExtendWith(OutputCaptureExtension.class)
abstract class OnBothStacks {

    private static final Map<Stack, TestApp> apps = new EnumMap<>(Stack.class);

    @org.junit.jupiter.params.Parameter
    Stack stack;

    TestApp app;

    @BeforeEach
    void findApp() {
        app = apps.computeIfAbsent(stack, OnBothStacks::start);
        app.forget();
    }

    private static TestApp start(Stack stack) {
        String secret = "secret=" + SECRET;
        WebhookValidator own = (request, key) ->
                request.header("X-Pin").filter(key::equals).map(pin -> WebhookValidator.Verified.body(request));
        TestApp.Builder app = Senders.configure(TestApp.on(stack))
                .with("eda.max-event-size=4MB", "logging.level.dev.eda=debug")
                .provider("small", secret, "max-body-bytes=100")
                .provider("medium", secret, "max-body-bytes=50000")
                .provider(
                        "custom",
                        secret,
                        "signature-header=X-Sig",
                        "signature-prefix=v2:",
                        "algorithm=sha512",
                        "encoding=base64",
                        "timestamp-header=X-Time",
                        "tolerance=30s",
                        "idempotency-field=data.id",
                        "event-type-field=kind,data.kind",
                        "key-field=data.invoice",
                        "destination=billing",
                        "redact-fields=pin")
                .provider(
                        "orders-service",
                        secret,
                        "signature-header=X-Firefly-Signature",
                        "timestamp-header=X-Firefly-Timestamp",
                        "idempotency-header=X-Firefly-Delivery",
                        "event-type-header=X-Firefly-Event")
                .provider(
                        "actions", "validator=github", secret, "event-type-field=+action", "dedupe-signed-content=true")
                .provider(
                        "sms",
                        "validator=twilio",
                        secret,
                        "event-type-field=EventType,MessageStatus",
                        "reply=json",
                        "public-url=https://api.example.com/hooks/sms")
                .provider("batches", secret, "idempotency-field=0.id", "event-type-field=0.type")
                .provider("rolling", "secrets[0]=new", "secrets[1]=old")
                .provider("own", "validator=pin", secret)
                .provider("tenants", "validator=stripe")
                .bean("pin", WebhookValidator.class, own)
                .bean("tenants", WebhookSecretResolver.class, new Tenants());
        // Any other application on Netty stops Reactor's global threads when it closes.
        ReactorResourceFactory threads = new ReactorResourceFactory();
        threads.setUseGlobalResources(false);
        return (stack == Stack.MVC
                        ? app.bean("nosy", Filter.class, new ParameterReader())
                        : app.bean("nosy", WebFilter.class, new FormReader())
                                .bean("threads", ReactorResourceFactory.class, threads))
                .start();
    }

    private static final class Tenants implements WebhookSecretResolver {
        @Override
        public boolean serves(String provider) {
            return provider.equals("tenants");
        }

        @Override
        public Optional<Tenant> resolve(String provider, WebhookRequest request) {
            return request.queryParameter("tenant").map(id -> new Tenant(id, List.of("hush-" + id)));
        }
    }

    private static final class ParameterReader implements Filter, Ordered {
        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            request.getParameterMap();
            chain.doFilter(request, response);
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    private static final class FormReader implements WebFilter, Ordered {
        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            return exchange.getFormData().then(chain.filter(exchange));
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }
}
