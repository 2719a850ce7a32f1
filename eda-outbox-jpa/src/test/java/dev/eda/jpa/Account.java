package dev.eda.jpa;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityListeners;
import jakarta.persistence.Id;
import jakarta.persistence.PostUpdate;
import jakarta.persistence.PreUpdate;
import org.springframework.data.domain.AbstractAggregateRoot;

/** An aggregate that reports its changes in every way that JPA applications do. */
@Entity
@EntityListeners(Account.Callbacks.class)
public class Account extends AbstractAggregateRoot<Account> {

    @EdaEvent(type = "account.changed", destination = "accounts")
    record Changed(@EventKey String id, int balance) {}

    @EdaEvent(type = "account.flushed", destination = "accounts")
    record Flushed(@EventKey String id, int balance) {}

    @Id
    String id;

    int balance;

    protected Account() {}

    Account(String id) {
        this.id = id;
    }

    Account deposit(int amount) {
        balance += amount;
        registerEvent(new Changed(id, balance));
        return this;
    }

    static class Callbacks {

        private final EventPublisher events;

        Callbacks(EventPublisher events) {
            this.events = events;
        }

        @PreUpdate
        void updating(Account account) {
            if (account.id.startsWith("early")) {
                events.publish(new Changed(account.id, account.balance));
            }
        }

        @PostUpdate
        void updated(Account account) {
            events.publish(new Flushed(account.id, account.balance));
        }
    }
}
