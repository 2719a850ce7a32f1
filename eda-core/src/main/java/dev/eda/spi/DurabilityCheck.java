package dev.eda.spi;

import dev.eda.EdaConfigurationException;

/** An ability of a broker whose server can be set up so that it loses what it has confirmed. */
public interface DurabilityCheck {

    /**
     * Asks the server for its settings.
     *
     * @throws EdaConfigurationException if they lose events, and the application hasn't accepted that
     * @throws RuntimeException if the server can't be reached
     */
    void checkDurability();
}
