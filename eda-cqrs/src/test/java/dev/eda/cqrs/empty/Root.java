package dev.eda.cqrs.empty;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** In a package of its own, so that an application finds only the aggregates and sagas that its test names. */
@EnableAutoConfiguration
public class Root {}
