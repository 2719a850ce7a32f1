package dev.eda.cqrs.accounts;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EventSourcingHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.util.Assert;

/** Two aggregates, and their messages. */
public final class Accounts {

    public static final AtomicLong APPLIED = new AtomicLong();
    public static final AtomicLong DECIDED = new AtomicLong();
    public static final AtomicBoolean OVERLAPPED = new AtomicBoolean();
    private static final Set<String> DECIDING = ConcurrentHashMap.newKeySet();

    @EdaCommand("account.open")
    public record Open(@EventKey String id, long balance) {}

    @EdaCommand("account.withdraw")
    public record Withdraw(@EventKey String id, long amount) {}

    @EdaEvent(type = "account.opened")
    public record Opened(@EventKey String id, long balance) {}

    /** It has no key of its own. */
    @EdaEvent(type = "account.withdrawn", version = 2, aliases = "account.debited")
    public record Withdrawn(String account, long amount) {}

    @Aggregate(type = "account", snapshotEvery = 10)
    public record Account(long balance) {

        @CommandHandler(creates = true)
        static Opened handle(Open command) {
            return new Opened(command.id(), command.balance());
        }

        @CommandHandler
        List<Withdrawn> handle(Withdraw command) {
            DECIDED.incrementAndGet();
            OVERLAPPED.compareAndSet(false, !DECIDING.add(command.id()));
            try {
                Assert.state(command.amount() >= 0, "negative");
                if (command.amount() > balance) {
                    throw new CommandRejectedException("only " + balance);
                }
                return command.amount() == 0 ? List.of() : List.of(new Withdrawn(command.id(), command.amount()));
            } finally {
                DECIDING.remove(command.id());
            }
        }

        @EventSourcingHandler
        static Account on(Opened event) {
            return new Account(event.balance());
        }

        @EventSourcingHandler
        Account on(Withdrawn event) {
            APPLIED.incrementAndGet();
            return new Account(balance - event.amount());
        }
    }

    @EdaCommand("cart.start")
    public record StartCart(@EventKey String id) {}

    @EdaCommand("cart.add")
    public record Add(@EventKey String id, List<String> items) {}

    @EdaEvent(type = "cart.added")
    public record Added(String item, int before) {}

    @Aggregate(type = "cart", snapshotEvery = 3)
    public static class Cart {
        private final List<String> items = new ArrayList<>();

        @CommandHandler(creates = true)
        Added handle(StartCart command) {
            return new Added("bag", 0);
        }

        @CommandHandler
        List<Added> handle(Add command) {
            return command.items().stream()
                    .map(item -> new Added(item, items.size()))
                    .toList();
        }

        @EventSourcingHandler
        void on(Added event) {
            items.add(event.item());
            Assert.state(!event.item().equals("bomb"), "boom");
        }
    }

    private Accounts() {}
}
