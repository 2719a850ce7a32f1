package dev.eda.samples.snippets.customers;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class CustomersApplication {}
