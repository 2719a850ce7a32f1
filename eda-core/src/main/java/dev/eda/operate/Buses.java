package dev.eda.operate;

import dev.eda.consume.ConsumerState;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.spi.Listener;
import dev.eda.spi.Provider;
import dev.eda.spi.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The running engine, as operations need it. */
public interface Buses {

    /** Null if no durable provider is in use, or there is no database. */
    @Nullable
    Storage storage();

    /** The durable ones, by name. */
    Map<String, Provider> providers();

    /** The application's groups that store something. */
    Set<String> groups();

    /** The group of one of the application's listeners; nothing if it is a broadcast one. */
    Optional<String> groupOf(Listener listener);

    /** By provider. */
    Map<String, List<ConsumerState>> consumers();

    /** A group's dead letters on the brokers, where there is no database. It may be another application's. */
    List<DeadLetterSource> deadLetterTopicsOf(String group);

    /** The paused listeners, as this instance last read them. */
    Set<String> paused();

    /** Reads the pauses now, and not at the next look. */
    void applyPauses();

    /** Stops this instance's consumers of the group while the action runs. */
    void withoutConsuming(String group, Runnable action);
}
