package dev.eda.benchmarks.axon;

import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;

/** Axon's JDBC event store, tuned. */
public final class AxonContender implements Contender {

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(
                AxonBus.class,
                () -> {
                    AxonBus bus = new AxonBus(
                            context.getBean(DataSource.class), context.getBean(PlatformTransactionManager.class));
                    if (setup.role() != Setup.Role.STORE) {
                        IntStream.range(0, setup.listeners()).forEach(index -> bus.startProcessor(index, tally));
                    }
                    return bus;
                },
                definition -> definition.setDependsOn("dataSource"));
    }
}
