package dev.eda.spi;

import java.util.Map;

/** A bean by which a module offers a provider. It creates nothing unless a destination uses it. */
public interface ProviderFactory {

    /** The value of {@code eda.provider} that selects it. */
    String name();

    Provider create(Context context);

    /**
     * What a provider needs to know of the application.
     *
     * @param destinations those that are configured and use this provider
     */
    record Context(String namespace, String application, Map<String, Destination> destinations, EngineClock clock) {}
}
