package dev.eda.samples.billing;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.hibernate.annotations.TenantId;

@Entity
@SuppressWarnings("NullAway.Init") // Hibernate sets the fields.
class Invoice {

    @Id
    UUID id = UUID.randomUUID();

    @TenantId
    String tenant;

    UUID customerId;
    String billedMonth;
    long cents;
    boolean paid;
    int reminders;
}
