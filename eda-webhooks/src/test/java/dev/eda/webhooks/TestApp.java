package dev.eda.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.webhooks.intake.Incoming;
import dev.eda.webhooks.intake.Intake;
import dev.eda.webhooks.intake.Reply;
import dev.eda.webhooks.intake.Upload;
import dev.eda.webhooks.intake.Uploads;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import dev.eda.webhooks.test.WebhookSigner;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.json.JsonMapper;

/** An application with a listener that hears everything. It uses no optional dependency itself. */
final class TestApp implements AutoCloseable {

    enum Stack {
        MVC(WebApplicationType.SERVLET),
        WEBFLUX(WebApplicationType.REACTIVE),
        /** No server: requests go straight to the intake. */
        NONE(WebApplicationType.NONE);

        private final WebApplicationType type;

        Stack(WebApplicationType type) {
            this.type = type;
        }
    }

    record Answer(int status, String type, String text) {
        Map<String, Object> json() {
            return JsonMapper.shared().readerForMapOf(Object.class).readValue(text);
        }

        /** The status, and the problem's code if there is one. */
        String outcome() {
            return type.equals("application/problem+json") ? status + " " + json().get("code") : "" + status;
        }
    }

    @EnableAutoConfiguration
    static class Root {}

    static class Ears {
        final List<EventEnvelope> heard = new CopyOnWriteArrayList<>();
        volatile Consumer<EventEnvelope> first = event -> {};

        @EdaListener("*")
        void hear(EventEnvelope event) {
            first.accept(event);
            event.payload();
            heard.add(event);
        }
    }

    static final class Builder {
        private final Stack stack;
        private final Map<String, Object> properties = new LinkedHashMap<>();
        private final List<Consumer<GenericApplicationContext>> beans = new ArrayList<>();
        private boolean secured;

        private Builder(Stack stack) {
            this.stack = stack;
            with(
                    "spring.application.name=shop",
                    "spring.main.banner-mode=off",
                    "server.port=0",
                    "server.address=127.0.0.1",
                    "server.shutdown=immediate",
                    "eda.webhooks.enabled=true");
        }

        Builder with(String... settings) {
            for (String setting : settings) {
                String[] parts = setting.split("=", 2);
                properties.put(parts[0], parts[1]);
            }
            return this;
        }

        Builder provider(String id, String... settings) {
            return with(Stream.of(settings)
                    .map(setting -> "eda.webhooks.providers." + id + "." + setting)
                    .toArray(String[]::new));
        }

        <T> Builder bean(String name, Class<T> type, T bean) {
            beans.add(context -> context.registerBean(name, type, () -> bean));
            return this;
        }

        Builder secured() {
            secured = true;
            return this;
        }

        TestApp start() {
            List<String> off = new ArrayList<>(List.of("tomcat.autoconfigure.reactive.TomcatReactiveWebServer"));
            if (!properties.containsKey("spring.datasource.url")) {
                off.add("jdbc.autoconfigure.DataSource");
            }
            if (!secured) {
                Stream.of(
                                "Security",
                                "UserDetailsService",
                                "ReactiveUserDetailsService",
                                "web.reactive.ReactiveWebSecurity",
                                "web.servlet.SecurityFilter",
                                "web.servlet.ServletWebSecurity")
                        .forEach(name -> off.add("security.autoconfigure." + name));
            }
            properties.put(
                    "spring.autoconfigure.exclude",
                    off.stream()
                            .map(name -> "org.springframework.boot." + name + "AutoConfiguration")
                            .collect(Collectors.joining(",")));
            ApplicationContextInitializer<GenericApplicationContext> register =
                    context -> beans.forEach(bean -> bean.accept(context));
            return new TestApp(
                    stack,
                    new SpringApplicationBuilder(Root.class, Ears.class)
                            .web(stack.type)
                            .properties(properties)
                            .initializers(register)
                            .run());
        }
    }

    static final String FORM = "application/x-www-form-urlencoded";

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final ConfigurableApplicationContext context;
    final Ears ears;
    private final Stack stack;

    private TestApp(Stack stack, ConfigurableApplicationContext context) {
        this.stack = stack;
        this.context = context;
        this.ears = context.getBean(Ears.class);
    }

    static Builder on(Stack stack) {
        return new Builder(stack);
    }

    /** Headers are given as name, value, name, value. */
    static WebhookRequest request(String url, String body, String... headers) {
        HttpHeaders all = new HttpHeaders();
        for (int i = 0; i < headers.length; i += 2) {
            all.add(headers[i], headers[i + 1]);
        }
        return new WebhookRequest(url, all, body.getBytes(UTF_8));
    }

    static String newId() {
        return UUID.randomUUID().toString();
    }

    void forget() {
        ears.heard.clear();
        ears.first = event -> {};
    }

    int port() {
        return context.getEnvironment().getProperty("local.server.port", Integer.class, 80);
    }

    String at(String path) {
        return "http://127.0.0.1:" + port() + path;
    }

    String url(String provider) {
        return at("/webhooks/" + provider);
    }

    WebhookSigner signer(String provider) {
        return WebhookSigner.of(context, provider);
    }

    WebhookRequest signed(String provider, String body, String... headers) {
        return signed(provider, body.getBytes(UTF_8), headers);
    }

    WebhookRequest signed(String provider, byte[] body, String... headers) {
        WebhookSigner signer = signer(provider);
        for (int i = 0; i < headers.length; i += 2) {
            signer = signer.header(headers[i], headers[i + 1]);
        }
        return signer.sign(url(provider), body);
    }

    Answer deliver(String provider, String body, String... headers) {
        return send(signed(provider, body, headers));
    }

    Answer send(WebhookRequest request) {
        return stack == Stack.NONE ? sendToIntake(request) : send(request, http -> {});
    }

    Answer get(String url) {
        return send(request(url, ""), HttpRequest.Builder::GET);
    }

    Answer send(WebhookRequest request, Consumer<HttpRequest.Builder> change) {
        HttpRequest.Builder http = HttpRequest.newBuilder(URI.create(request.url()))
                .timeout(Duration.ofSeconds(30))
                .POST(HttpRequest.BodyPublishers.ofByteArray(request.body()));
        request.headers().forEach((name, values) -> values.forEach(value -> http.header(name, value)));
        change.accept(http);
        HttpResponse<String> response = CLIENT.sendAsync(http.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(
                response.statusCode(),
                response.headers().firstValue("Content-Type").orElse(""),
                response.body());
    }

    private Answer sendToIntake(WebhookRequest request) {
        Endpoint endpoint = context.getBean(Endpoints.class)
                .at(URI.create(request.url()).getPath())
                .orElseThrow();
        Upload body = context.getBean(Uploads.class)
                .begin(endpoint, request.headers())
                .readFrom(new ByteArrayResource(request.body()));
        Reply reply = context.getBean(Intake.class)
                .receive(endpoint, new Incoming("POST", request.url(), request.headers(), body));
        return new Answer(
                reply.status(), reply.headers().getOrDefault("Content-Type", ""), new String(reply.body(), UTF_8));
    }

    CompletableFuture<Answer> sendInBackground(WebhookRequest request) {
        return CompletableFuture.supplyAsync(() -> send(request), work -> new Thread(work).start());
    }

    /** The one event that was heard since the last call. */
    EventEnvelope event() {
        assertThat(ears.heard).hasSize(1);
        return ears.heard.remove(0);
    }

    Map<String, Object> body() {
        return part(event(), "body");
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> part(EventEnvelope event, String name) {
        return (Map<String, Object>) event.payload().get(name);
    }

    @Override
    public void close() {
        context.close();
    }
}
