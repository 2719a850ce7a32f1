package dev.eda.autoconfigure;

import dev.eda.EdaConfigurationException;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Stops the start on a Spring Boot that is too old, before an auto-configuration fails on a missing class. It may use
 * only what those versions have too.
 */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        String version = SpringBootVersion.getVersion();
        if (version != null && version.matches("[0-3]\\..*")) {
            throw new EdaConfigurationException(
                    "EDA needs Spring Boot 4.0 or newer, and this application runs on " + version + ".",
                    "Upgrade Spring Boot, or remove the dev.eda dependencies.");
        }
    }
}
