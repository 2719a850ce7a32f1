package dev.eda.benchmarks.handwritten;

import com.stripe.exception.SignatureVerificationException;
import com.stripe.model.Event;
import com.stripe.net.Webhook;
import dev.eda.benchmarks.webhooks.Deliveries;
import dev.eda.benchmarks.webhooks.Handled;
import dev.eda.benchmarks.workload.Jvm;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

/** Verifies with Stripe's SDK, then stores the id and a Spring Modulith event in one transaction. */
@EnableAutoConfiguration
@Import({Handled.class, HandWrittenReceiver.Payments.class})
@RestController
public final class HandWrittenReceiver {

    public record Received(String id, String type, String body) {}

    /** Like EDA's listener, it reads the body and has no transaction. */
    static class Payments {

        private final JsonMapper mapper;
        private final Handled handled;

        Payments(JsonMapper mapper, Handled handled) {
            this.mapper = mapper;
            this.handled = handled;
        }

        @Async
        @TransactionalEventListener
        public void on(Received event) {
            handled.add(mapper.readValue(event.body(), Deliveries.StripeEvent.class));
        }
    }

    private final JdbcTemplate jdbc;
    private final TransactionTemplate transaction;
    private final ApplicationEventPublisher events;

    HandWrittenReceiver(JdbcTemplate jdbc, TransactionTemplate transaction, ApplicationEventPublisher events) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.events = events;
        jdbc.execute("create table stripe_event (id varchar(255) primary key)");
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        new SpringApplicationBuilder(HandWrittenReceiver.class)
                .properties("spring.modulith.events.jdbc.schema-initialization.enabled=true")
                .run(arguments);
    }

    @PostMapping("/webhooks/stripe")
    ResponseEntity<Void> receive(@RequestBody String body, @RequestHeader("Stripe-Signature") String signature) {
        try {
            Event event = Webhook.constructEvent(body, signature, Deliveries.SECRET);
            return new ResponseEntity<>(transaction.execute(status -> store(event, body)));
        } catch (SignatureVerificationException e) {
            return new ResponseEntity<>(HttpStatus.UNAUTHORIZED);
        }
    }

    private HttpStatus store(Event event, String body) {
        if (jdbc.update("insert into stripe_event (id) values (?) on conflict do nothing", event.getId()) == 0) {
            return HttpStatus.OK;
        }
        events.publishEvent(new Received(event.getId(), event.getType(), body));
        return HttpStatus.ACCEPTED;
    }
}
