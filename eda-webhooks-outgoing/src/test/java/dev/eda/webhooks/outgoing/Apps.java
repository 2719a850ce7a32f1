package dev.eda.webhooks.outgoing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import dev.eda.TenantContext;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** The application of these tests. */
final class Apps {
    static final String MASTER_KEY =
            Base64.getEncoder().encodeToString("m".repeat(32).getBytes(UTF_8));
    static final String SECRET =
            "whsec_" + Base64.getEncoder().encodeToString("s".repeat(32).getBytes(UTF_8));
    static final String FORGOTTEN_MEANWHILE = "leaving";
    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @EdaEvent(type = "invoice.paid", destination = "invoices")
    record Paid(@EventKey String invoice, int number) {}

    @EdaEvent(type = "invoice.sent", destination = "invoices")
    record Sent(@DataSubject String customer, @PersonalData String email) {}

    @EdaEvent(type = "invoice.mapped", destination = "invoices")
    record Mapped(
            @DataSubject String customer, @PersonalData String email, int margin) {}

    @EdaEvent(type = "audit.noted", destination = "invoices")
    record Noted(int number) {}

    static class Heard {
        final Queue<EventEnvelope> events = new ConcurrentLinkedQueue<>();
        final Set<String> entered = ConcurrentHashMap.newKeySet();

        @EdaListener("*")
        void on(EventEnvelope event) {
            events.add(event);
        }
    }

    @EnableAutoConfiguration
    static class Config {
        @Bean
        Heard heard() {
            return new Heard();
        }

        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }

        @Bean
        TenantContext tenants(Heard heard) {
            return new TenantContext() {
                @Override
                public String current() {
                    return TENANT.get();
                }

                @Override
                public AutoCloseable enter(String tenant) {
                    heard.entered.add(tenant);
                    TENANT.set(tenant);
                    return TENANT::remove;
                }
            };
        }

        @Bean
        WebhookMapper mapper(ObjectProvider<EdaOperations> operations) {
            return event -> {
                if (!event.eventType().equals("invoice.mapped")) {
                    return event;
                }
                Mapped mapped = event.payloadAs(Mapped.class);
                if (mapped.customer().equals(FORGOTTEN_MEANWHILE)) {
                    operations.getObject().forget(FORGOTTEN_MEANWHILE);
                    return Map.of("to", mapped.email());
                }
                return mapped.margin() < 0 ? null : Map.of("to", String.valueOf(mapped.email()));
            };
        }
    }

    private Apps() {}

    static ConfigurableApplicationContext start(String database, String... properties) {
        return start(Config.class, database, properties);
    }

    static ConfigurableApplicationContext start(Class<?> config, String database, String... properties) {
        return new SpringApplicationBuilder(config)
                .properties(
                        "spring.main.web-application-type=none",
                        "spring.main.banner-mode=off",
                        "spring.application.name=billing",
                        "spring.datasource.url=" + database,
                        "eda.provider=database",
                        "eda.jdbc.initialize-schema=always",
                        "eda.master-key=" + MASTER_KEY,
                        "eda.webhooks.outgoing.types=invoice.*",
                        "eda.webhooks.outgoing.allowed-networks=127.0.0.1/32")
                .properties(properties)
                .run();
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }
}
