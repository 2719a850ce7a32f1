package dev.eda.samples.bank.accounts;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Its only code is the aggregate. */
@SpringBootApplication
public class AccountsApplication {}
