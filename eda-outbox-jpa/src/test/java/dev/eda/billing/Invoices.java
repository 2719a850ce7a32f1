package dev.eda.billing;

import org.springframework.data.repository.CrudRepository;

interface Invoices extends CrudRepository<Invoice, String> {

    Invoice findByNumber(String number);
}
