package dev.eda.autoconfigure;

import dev.eda.EdaConfigurationException;
import dev.eda.listener.Durations;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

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

    /** Whether any of these properties is set, in any spelling, or as a list. */
    public static boolean isAnySet(Environment environment, String... keys) {
        return Arrays.stream(keys)
                .anyMatch(
                        key -> Binder.get(environment).bind(key, String[].class).isBound());
    }

    /** The one bean that a provider connects through. */
    public static <T> T connectionBean(ObjectProvider<T> beans, String provider, String type) {
        return beans.getIfUnique(() -> {
            throw new EdaConfigurationException(
                    "The provider '" + provider + "' connects through the application's " + type
                            + ", and there is none or several.",
                    "Let Spring Boot configure one, or make one @Primary.");
        });
    }

    /** For a bean that exists only if the switch is on. Spring's ahead-of-time mode decides that during the build. */
    public static void requireStillOn(Environment environment, String key) {
        if (!environment.getProperty(key, Boolean.class, true)) {
            throw mistake(
                    key,
                    false,
                    "It was on when the application was processed ahead of time. Build it again with it off.");
        }
    }

    static String word(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }

    public static EdaConfigurationException mistake(String key, Object value, String remedy) {
        return new EdaConfigurationException("The property " + key + " can't be '" + value + "'.", remedy);
    }
}
