package dev.eda.benchmarks.workload;

import java.util.List;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;

/** All that differs between the libraries under test. */
public interface Contender {

    /** Registers a {@link Bus}, and the listeners that the setup asks for, which report to the tally. */
    void register(GenericApplicationContext context, Setup setup, Tally tally);

    default Map<String, Object> properties(Setup setup) {
        return Map.of();
    }

    /** The names of auto-configurations to leave out. */
    default List<String> excluded() {
        return List.of();
    }
}
