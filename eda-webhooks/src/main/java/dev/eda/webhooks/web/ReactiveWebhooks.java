package dev.eda.webhooks.web;

import dev.eda.webhooks.intake.Incoming;
import dev.eda.webhooks.intake.Intake;
import dev.eda.webhooks.intake.Reply;
import dev.eda.webhooks.intake.Upload;
import dev.eda.webhooks.intake.Uploads;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.core.Ordered;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpStatus;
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
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Between WebFlux and the {@link Intake}, which blocks and so runs on threads of its own. */
@Controller
public final class ReactiveWebhooks implements WebFilter, HttpHandlerDecoratorFactory, Ordered, AutoCloseable {

    /** As many as a servlet container has. A slow listener or store holds one, and mustn't starve Reactor's shared ones. */
    private static final int THREADS = 200;

    private static final int CHUNKS_AHEAD = 4;

    private record Withheld(Flux<DataBuffer> body) {}

    private final Endpoints endpoints;
    private final Uploads uploads;
    private final Intake intake;
    private final ExecutorService threads;

    public ReactiveWebhooks(Endpoints endpoints, Uploads uploads, Intake intake) {
        this.endpoints = endpoints;
        this.uploads = uploads;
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
                .orElseGet(() -> Mono.just(intake.noSuchProvider(provider)))
                .flatMap(reply -> write(reply, exchange.getResponse()));
    }

    /** Through a future, because Reactor would interrupt the listeners when the sender hangs up. */
    private Mono<Reply> receive(Endpoint endpoint, ServerHttpRequest request) {
        return Mono.deferContextual(context -> {
            Flux<DataBuffer> body = context.<Withheld>getOrEmpty(Withheld.class)
                    .map(Withheld::body)
                    .orElseGet(request::getBody);
            return Mono.fromFuture(
                    upload(endpoint, request, body)
                            .thenApplyAsync(incoming -> intake.receive(endpoint, incoming), threads)
                            .toCompletableFuture(),
                    true);
        });
    }

    private CompletionStage<Incoming> upload(Endpoint endpoint, ServerHttpRequest request, Flux<DataBuffer> body) {
        Upload upload = uploads.begin(endpoint, request.getHeaders());
        // Subscribing would tell a sender that expects 100 Continue to go on.
        if (!upload.hasEnded()) {
            Disposable reading = body.map(ReactiveWebhooks::takeBytes)
                    // A large body is written to a file, which the server's own threads must not wait for.
                    .publishOn(Schedulers.boundedElastic(), CHUNKS_AHEAD)
                    .subscribe(
                            chunk -> upload.add(chunk, chunk.length), failure -> upload.cutShort(), upload::complete);
            upload.ended().thenRun(reading::dispose);
        }
        return upload.ended()
                .thenApply(ended -> new Incoming(
                        request.getMethod().name(), request.getURI().toString(), request.getHeaders(), ended));
    }

    private static byte[] takeBytes(DataBuffer buffer) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        DataBufferUtils.release(buffer.read(bytes));
        return bytes;
    }

    private static Mono<Void> write(Reply reply, ServerHttpResponse response) {
        response.setRawStatusCode(reply.status());
        reply.headers().forEach(response.getHeaders()::set);
        if (reply.status() == HttpStatus.REQUEST_TIMEOUT.value()) {
            // Netty would otherwise keep the connection for as long as the sender goes on.
            response.getHeaders().setConnection("close");
        }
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
