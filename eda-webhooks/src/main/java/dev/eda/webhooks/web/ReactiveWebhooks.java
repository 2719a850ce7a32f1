package dev.eda.webhooks.web;

import dev.eda.webhooks.intake.Incoming;
import dev.eda.webhooks.intake.Intake;
import dev.eda.webhooks.intake.Reply;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.core.Ordered;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Between WebFlux and the {@link Intake}, which blocks and so runs on threads of its own. */
@Controller
public final class ReactiveWebhooks implements WebFilter, HttpHandlerDecoratorFactory, Ordered, AutoCloseable {

    /** As many as a servlet container has. A slow sender holds one, and mustn't starve Reactor's shared ones. */
    private static final int THREADS = 200;

    private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

    private record Withheld(Flux<DataBuffer> body) {}

    private final Endpoints endpoints;
    private final Intake intake;
    private final ExecutorService threads;

    public ReactiveWebhooks(Endpoints endpoints, Intake intake) {
        this.endpoints = endpoints;
        this.intake = intake;
        CustomizableThreadFactory factory = new CustomizableThreadFactory("eda-webhook-request-");
        factory.setDaemon(true);
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), factory);
        pool.allowCoreThreadTimeOut(true);
        this.threads = pool;
    }

    /** Spring Security's filter has -100. */
    @Override
    public int getOrder() {
        return -101;
    }

    /** Runs before any filter, and shows them an empty body, since one that read the form would use the real one up. */
    @Override
    public HttpHandler apply(HttpHandler next) {
        return (request, response) -> {
            if (endpointOf(request).isEmpty()) {
                return next.handle(request, response);
            }
            ServerHttpRequest empty = new ServerHttpRequestDecorator(request) {
                @Override
                public Flux<DataBuffer> getBody() {
                    return Flux.empty();
                }
            };
            return next.handle(empty, response)
                    .contextWrite(context -> context.put(Withheld.class, new Withheld(request.getBody())));
        };
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        Optional<Endpoint> signing = endpointOf(exchange.getRequest()).filter(endpoint -> endpoint.trust() != null);
        if (signing.isEmpty()) {
            return chain.filter(exchange);
        }
        ServerRequestObservationContext.findCurrent(exchange.getAttributes())
                .ifPresent(observed -> observed.setPathPattern(endpoints.pattern()));
        return answer(signing.get().id(), exchange);
    }

    /** The filter calls this for a provider that signs. Requests for any other arrive through the application's security. */
    @PostMapping("#{@edaWebhookEndpoints.pattern()}")
    Mono<Void> answer(@PathVariable("provider") String provider, ServerWebExchange exchange) {
        return endpoints
                .named(provider)
                .map(endpoint -> receive(endpoint, exchange.getRequest()))
                .orElseGet(() -> Mono.just(Reply.noSuchProvider(provider)))
                .flatMap(reply -> write(reply, exchange.getResponse()));
    }

    /** Through a future, because Reactor would interrupt the listeners when the sender hangs up. */
    private Mono<Reply> receive(Endpoint endpoint, ServerHttpRequest request) {
        return Mono.deferContextual(context -> {
            Flux<DataBuffer> body = context.<Withheld>getOrEmpty(Withheld.class)
                    .map(Withheld::body)
                    .orElseGet(request::getBody);
            return Mono.fromFuture(
                    CompletableFuture.supplyAsync(() -> receive(endpoint, request, body), threads), true);
        });
    }

    private Reply receive(Endpoint endpoint, ServerHttpRequest request, Flux<DataBuffer> body) {
        try (InputStream stream = new ReactiveBody(body.timeout(READ_TIMEOUT))) {
            return intake.receive(
                    endpoint,
                    new Incoming(
                            request.getMethod().name(),
                            request.getURI().toString(),
                            request.getHeaders(),
                            () -> stream));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Mono<Void> write(Reply reply, ServerHttpResponse response) {
        response.setRawStatusCode(reply.status());
        reply.headers().forEach(response.getHeaders()::set);
        response.getHeaders().setContentLength(reply.body().length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(reply.body())));
    }

    private Optional<Endpoint> endpointOf(ServerHttpRequest request) {
        return endpoints.at(request.getPath().pathWithinApplication().value());
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
