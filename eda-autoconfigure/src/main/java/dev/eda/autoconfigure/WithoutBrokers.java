package dev.eda.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Imported by test slices, which have no brokers. A destination that names one then gets the default provider. */
@AutoConfiguration
public final class WithoutBrokers {}
