package dev.eda.customers;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import java.math.BigDecimal;

/** Fails with a message that quotes personal data. In a package of its own, only its application needs a master key. */
public class Greeter {

    @EdaEvent(type = "customer.joined", destination = "customers")
    public record Joined(
            @EventKey @DataSubject String id, @PersonalData String email, BigDecimal credit, String note) {}

    @EdaListener(id = "greeter")
    void on(Joined customer) {
        throw new IllegalStateException("No greeting for " + customer);
    }
}
