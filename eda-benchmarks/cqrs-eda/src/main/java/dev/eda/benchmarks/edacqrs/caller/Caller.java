package dev.eda.benchmarks.edacqrs.caller;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** An application in whose package there is no aggregate. */
@EnableAutoConfiguration
public class Caller {}
