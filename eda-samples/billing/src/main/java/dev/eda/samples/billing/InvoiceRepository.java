package dev.eda.samples.billing;

import jakarta.persistence.LockModeType;
import java.util.Optional;
import java.util.UUID;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.repository.ListCrudRepository;

interface InvoiceRepository extends ListCrudRepository<Invoice, UUID> {

    boolean existsByCustomerIdAndBilledMonth(UUID customerId, String billedMonth);

    /** A payment and a reminder may come at the same moment. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<Invoice> findLockedById(UUID id);
}
