package dev.eda.billing;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.hibernate.annotations.TenantId;
import org.springframework.data.domain.AbstractAggregateRoot;

/** Its tenant's column is filled in either kind of tenancy. */
@Entity
public class Invoice extends AbstractAggregateRoot<Invoice> {

    @EdaEvent(type = "invoice.issued", destination = "invoices")
    record Issued(@EventKey String number) {}

    @EdaEvent(type = "invoice.due", destination = "invoices")
    record Due(@EventKey String number) {}

    @Id
    String id = UUID.randomUUID().toString();

    @TenantId
    String tenant;

    String number;
    String notes = "";

    protected Invoice() {}

    Invoice(String number) {
        this.number = number;
        registerEvent(new Issued(number));
    }
}
