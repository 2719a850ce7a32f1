package dev.eda.samples.shop;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.test.context.TestPropertySource;

/** Keeps a test off the shop's file, and leaves it to the test when mail fails. */
@Retention(RetentionPolicy.RUNTIME)
@TestPropertySource(properties = {"spring.datasource.url=", "shop.mail.failure-rate=0"})
@interface InMemory {}
