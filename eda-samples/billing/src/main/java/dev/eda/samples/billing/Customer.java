package dev.eda.samples.billing;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.hibernate.annotations.TenantId;
import org.jspecify.annotations.Nullable;

@Entity
@SuppressWarnings("NullAway.Init") // Hibernate sets the fields.
class Customer {

    @Id
    UUID id = UUID.randomUUID();

    @TenantId
    String tenant;

    /** Null once the customer has been forgotten. */
    @Nullable
    String email;

    long monthlyCents;
}
