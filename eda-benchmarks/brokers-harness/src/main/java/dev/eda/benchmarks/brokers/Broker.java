package dev.eda.benchmarks.brokers;

import static java.util.Objects.requireNonNull;

import java.util.Locale;

/** The brokers, and how a contender's JVM finds the private server of one. */
public enum Broker {
    KAFKA("Kafka"),
    RABBITMQ("RabbitMQ"),
    REDIS("Redis"),
    NATS("NATS");

    final String title;

    Broker(String title) {
        this.title = title;
    }

    /** The value of {@code eda.provider}. */
    public String provider() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** One of Spring Boot's connection properties. It has no default, which might be somebody else's server. */
    public static String setting(String property) {
        return requireNonNull(System.getenv(variable(property)), property);
    }

    /** Spring Boot reads these too. They travel in the environment, because a command line would show the password. */
    static String variable(String property) {
        return property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }
}
