package dev.eda.benchmarks.handsent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.benchmarks.outgoing.Sending;
import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.json.JsonMapper;

/** A Modulith listener that signs, posts through a pooled {@code RestClient} and writes a log row. It keeps no order. */
@SpringBootApplication
public class HandWrittenSender {
    public record Issued(long id, String note) {}

    public static class Listener {
        private final JdbcTemplate sql;
        private final RestClient client;

        Listener(JdbcTemplate sql, String url) {
            this.sql = sql;
            this.client = RestClient.builder()
                    .baseUrl(url)
                    .requestFactory(new HttpComponentsClientHttpRequestFactory(HttpClients.custom()
                            .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                                    .setMaxConnTotal(64)
                                    .setMaxConnPerRoute(64)
                                    .build())
                            .build()))
                    .build();
        }

        @ApplicationModuleListener
        public void on(Issued event) throws GeneralSecurityException {
            Instant now = Instant.now();
            String id = "msg_" + event.id();
            String body = JsonMapper.shared()
                    .writeValueAsString(Map.of("type", "invoice.issued", "timestamp", now, "data", event));
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(new byte[32], "HmacSHA256"));
            byte[] signature = mac.doFinal((id + "." + now.getEpochSecond() + "." + body).getBytes(UTF_8));
            ResponseEntity<String> reply = client.post()
                    .contentType(MediaType.APPLICATION_JSON)
                    .header("webhook-id", id)
                    .header("webhook-timestamp", Long.toString(now.getEpochSecond()))
                    .header("webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature))
                    .body(body)
                    .retrieve()
                    .toEntity(String.class);
            sql.update(
                    "insert into delivery (webhook_id, status, body, reply) values (?, ?, ?, ?)",
                    id,
                    reply.getStatusCode().value(),
                    body,
                    reply.getBody());
        }
    }

    @Bean
    Listener listener(JdbcTemplate sql, @Value("${customer}") String url) {
        return new Listener(sql, url);
    }

    public static void main(String[] arguments) throws Exception {
        Sending sending = new Sending(new Options(arguments));
        ConfigurableApplicationContext app = sending.start(
                HandWrittenSender.class,
                "customer=" + sending.customers().url(true),
                "spring.modulith.events.jdbc.schema-initialization.enabled=true");
        app.getBean(JdbcTemplate.class)
                .execute(
                        "create table delivery (id bigserial primary key, at timestamptz default now(), webhook_id text, status integer, body text, reply text)");
        sending.publish(app, number -> {
            app.publishEvent(new Issued(number, Sending.NOTE));
            return true;
        });
        new Figure(Sending.ONE_ENDPOINT, sending.rates(1)).print();
        Runtime.getRuntime().halt(0);
    }
}
