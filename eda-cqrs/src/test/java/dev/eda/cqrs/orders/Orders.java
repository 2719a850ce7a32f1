package dev.eda.cqrs.orders;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.cqrs.CommandRejected;
import dev.eda.cqrs.DeadlineHandler;
import dev.eda.cqrs.RejectionHandler;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.SagaContext;
import dev.eda.cqrs.SagaHandler;
import dev.eda.cqrs.accounts.Accounts;
import java.time.Duration;
import java.util.Queue;
import org.springframework.util.Assert;

/** A saga, and its messages. */
public final class Orders {

    @EdaEvent(type = "order.placed")
    public record Placed(@EventKey String order, String account, long total) {}

    @EdaEvent(type = "order.noted")
    public record Noted(String order) {}

    @EdaEvent(type = "order.shipped")
    public record Shipped(@EventKey String order) {}

    /** What has happened to the sagas. */
    public record Diary(Queue<String> lines) {}

    @Saga(type = "order")
    public static class Order {
        private String order;
        private int notes;

        @SagaHandler(associatedBy = "order", starts = true)
        void on(Placed event, SagaContext saga) {
            order = event.order();
            saga.associate("account", event.account());
            saga.send(new Accounts.Withdraw(event.account(), event.total()));
            saga.schedule("late", Duration.ofHours(1));
            Assert.state(event.total() != 13, "unlucky");
        }

        @SagaHandler(associatedBy = "order", starts = true)
        void on(Noted event) {
            order = event.order();
            notes++;
        }

        @SagaHandler(associatedBy = "account")
        void on(Accounts.Withdrawn event, SagaContext saga, Diary diary) {
            diary.lines().add(order + " paid");
            saga.dissociate("account", event.account());
            saga.schedule("late", Duration.ofDays(1));
        }

        @SagaHandler(associatedBy = "order")
        void on(Shipped event, SagaContext saga, Diary diary) {
            diary.lines().add(order + " shipped with " + notes + " notes");
            saga.end();
        }

        @RejectionHandler
        void on(Accounts.Withdraw command, CommandRejected why, SagaContext saga, Diary diary) {
            diary.lines().add(order + " couldn't pay " + command.amount() + ": " + why.reason());
            saga.end();
        }

        @DeadlineHandler("late")
        void late(Diary diary) {
            diary.lines().add(order + " late");
        }
    }

    private Orders() {}
}
