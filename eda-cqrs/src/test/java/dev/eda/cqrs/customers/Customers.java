package dev.eda.cqrs.customers;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EdaQuery;
import dev.eda.cqrs.EventSourcingHandler;
import dev.eda.cqrs.QueryHandler;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.SagaHandler;
import java.util.Locale;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** An aggregate, a saga, a query and a listener, which all come to hold a customer's address. */
public final class Customers {

    @EdaCommand("customer.register")
    public record Register(
            @EventKey @DataSubject String id,
            @PersonalData @Nullable String email) {}

    @EdaCommand("customer.greet")
    public record Greet(@EventKey String id) {}

    @EdaEvent(type = "customer.registered", destination = "customers")
    public record Registered(
            @EventKey @DataSubject String id,
            @PersonalData @Nullable String email) {}

    @EdaEvent(type = "customer.greeted", destination = "customers")
    public record Greeted(
            @EventKey @DataSubject String id,
            @PersonalData @Nullable String email) {}

    @EdaQuery("customer.contact")
    public record Echo(
            @DataSubject String id, @PersonalData @Nullable String email) {}

    /** It has another key than the customer's. */
    @EdaEvent(type = "invoice.sent", destination = "invoices")
    public record Invoiced(
            @EventKey String invoice,
            @DataSubject String customer,
            @PersonalData @Nullable String email) {}

    public record Seen(Queue<String> lines) {}

    @Aggregate(type = "customer", snapshotEvery = 1)
    public record Customer(@Nullable String email) {

        @CommandHandler(creates = true)
        static Registered handle(Register command) {
            if (command.id().equals("banned")) {
                throw new CommandRejectedException("Not " + command.email());
            }
            return new Registered(command.id(), command.email());
        }

        @CommandHandler
        Greeted handle(Greet command) {
            return new Greeted(command.id(), email);
        }

        @EventSourcingHandler
        static Customer on(Registered event) {
            return new Customer(event.email());
        }

        @EventSourcingHandler
        Customer on(Greeted event) {
            return this;
        }
    }

    @Saga(type = "onboarding")
    public static class Onboarding {

        @DataSubject
        private @Nullable String id;

        @PersonalData
        private @Nullable String shouted;

        private @Nullable String copied;

        @SagaHandler(associatedBy = "id", starts = true)
        void on(Registered event) {
            id = event.id();
            shouted = String.valueOf(event.email()).toUpperCase(Locale.ROOT);
            copied = "To: " + event.email();
        }

        @SagaHandler(associatedBy = "id")
        void on(Greeted event, Seen seen) {
            seen.lines().add(id + " " + event.email() + " " + shouted + " " + copied);
        }
    }

    public static class Mailer {

        @EdaListener
        void on(Invoiced event) {
            throw new IllegalStateException("No mailbox " + event.email());
        }

        @QueryHandler
        Echo on(Echo query) {
            return query;
        }
    }

    private Customers() {}
}
