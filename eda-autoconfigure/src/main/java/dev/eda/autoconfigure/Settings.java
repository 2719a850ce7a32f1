package dev.eda.autoconfigure;

import dev.eda.EdaConfigurationException;
import dev.eda.listener.Durations;
import java.time.Duration;

/** How every module reads a duration and reports a bad property. */
public final class Settings {

    private Settings() {}

    public static Duration duration(String key, String text) {
        try {
            return Durations.parse(key, text);
        } catch (IllegalArgumentException e) {
            throw mistake(key, text, e.getMessage() + ".");
        }
    }

    public static EdaConfigurationException mistake(String key, Object value, String remedy) {
        return new EdaConfigurationException("The property " + key + " can't be '" + value + "'.", remedy);
    }
}
