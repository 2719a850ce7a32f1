package dev.eda.samples.billing;

import java.util.List;
import java.util.UUID;
import org.springframework.data.repository.ListCrudRepository;

interface CustomerRepository extends ListCrudRepository<Customer, UUID> {

    List<Customer> findByEmailNotNull();
}
