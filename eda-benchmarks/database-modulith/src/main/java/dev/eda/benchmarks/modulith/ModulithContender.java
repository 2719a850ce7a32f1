package dev.eda.benchmarks.modulith;

import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Shipments;
import dev.eda.benchmarks.workload.Tally;
import java.util.Map;
import java.util.concurrent.Executor;
import org.springframework.context.support.GenericApplicationContext;

/** Spring Modulith's JDBC registry, on Spring Boot's task executor with its 8 threads. */
public final class ModulithContender implements Contender {

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of(
                "spring.modulith.events.jdbc.schema-initialization.enabled",
                true,
                "spring.modulith.events.republish-outstanding-events-on-restart",
                setup.role() == Setup.Role.DRAIN);
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> events -> events.forEach(context::publishEvent));
        if (setup.role() == Setup.Role.STORE) {
            // A publication is only stored for a listener that exists. This leaves it incomplete, as a crash would.
            context.registerBean("taskExecutor", Executor.class, () -> task -> {});
        }
        if (setup.writes()) {
            context.registerBean(
                    Listeners.Shipping.class, () -> new Listeners.Shipping(context.getBean(Shipments.class)));
            return;
        }
        context.registerBean(Listeners.First.class, () -> new Listeners.First(tally));
        if (setup.listeners() > 1) {
            context.registerBean(Listeners.Second.class, () -> new Listeners.Second(tally));
            context.registerBean(Listeners.Third.class, () -> new Listeners.Third(tally));
        }
    }
}
