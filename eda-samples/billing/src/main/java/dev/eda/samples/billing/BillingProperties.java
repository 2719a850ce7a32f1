package dev.eda.samples.billing;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** The businesses that use the service, by name. A real one would keep them in a table. */
@ConfigurationProperties("billing")
record BillingProperties(Duration reminderAfter, Map<String, Business> tenants) {

    record Business(String password, String stripeSecret, ZoneId zone) {}

    Business of(String tenant) {
        return requireNonNull(tenants.get(tenant), tenant);
    }
}
