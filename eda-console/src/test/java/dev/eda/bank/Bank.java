package dev.eda.bank;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.DeadlineHandler;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EdaQuery;
import dev.eda.cqrs.EventSourcingHandler;
import dev.eda.cqrs.Projector;
import dev.eda.cqrs.QueryHandler;
import dev.eda.cqrs.ResetHandler;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.SagaContext;
import dev.eda.cqrs.SagaHandler;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.util.Assert;

/** An aggregate, a saga, a projector and a query. Only applications that name this class have them. */
@AutoConfigurationPackage
public class Bank {

    @EdaCommand("account.open")
    public record Open(@EventKey String id, long balance) {}

    @EdaEvent(type = "account.opened")
    record Opened(@EventKey String id, long balance) {}

    @EdaQuery("account.count")
    public record Count() {}

    @Aggregate(type = "account")
    record Account(long balance) {
        @CommandHandler(creates = true)
        static Opened handle(Open command) {
            return new Opened(command.id(), command.balance());
        }

        @EventSourcingHandler
        static Account on(Opened event) {
            return new Account(event.balance());
        }
    }

    @Saga(type = "welcome")
    record Welcome(long balance) {
        @SagaHandler(associatedBy = "id", starts = true)
        static Welcome on(Opened event, SagaContext saga) {
            saga.schedule("reminder", Duration.ofDays(3));
            return new Welcome(event.balance());
        }

        @DeadlineHandler("reminder")
        void remind(SagaContext saga) {
            saga.end();
        }
    }

    @Projector(name = "accounts")
    public static class Accounts {
        public final AtomicInteger resets = new AtomicInteger();
        public volatile String refused = "";
        private final AtomicInteger count = new AtomicInteger();

        @ResetHandler
        void reset() {
            count.set(0);
            resets.incrementAndGet();
        }

        @EdaListener(id = "counter")
        void on(Opened event) {
            Assert.state(!event.id().equals(refused), "No room for " + refused);
            count.incrementAndGet();
        }

        @QueryHandler
        int answer(Count query) {
            return count.get();
        }
    }
}
