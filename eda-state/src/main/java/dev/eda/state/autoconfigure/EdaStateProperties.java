package dev.eda.state.autoconfigure;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code eda.state.*} properties.
 */
@ConfigurationProperties("eda.state")
public record EdaStateProperties(
        @DefaultValue Snapshots snapshots, @DefaultValue Endpoint endpoint) {

    /**
     * Where views save their state.
     *
     * @param folder Folder for the views' snapshots. Without it, they are in the database.
     */
    public record Snapshots(@Nullable String folder) {}

    /**
     * What the actuator endpoint and the console show.
     *
     * @param enabled Whether to show repositories and journals.
     * @param excluded Names of the views, repositories and journals to leave out.
     */
    public record Endpoint(
            @DefaultValue("true") boolean enabled,
            @DefaultValue Set<String> excluded) {}
}
