package dev.eda.benchmarks.axon;

import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Shipments;
import dev.eda.benchmarks.workload.Tally;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;

/** Axon's JDBC event store, tuned. */
public class AxonContender implements Contender {

    private final int batchSize;
    private final int segments;

    public AxonContender() {
        this(500, Integer.getInteger("axon.segments", 4));
    }

    /** The segments are those of the listener that writes. One thread keeps up with a listener that counts. */
    AxonContender(int batchSize, int segments) {
        this.batchSize = batchSize;
        this.segments = segments;
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        // Axon appends with a JDBC batch, which PostgreSQL's driver can turn into inserts of many rows.
        return Map.of("spring.datasource.hikari.data-source-properties.reWriteBatchedInserts", "true");
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(
                AxonBus.class, () -> bus(context, setup, tally), definition -> definition.setDependsOn("dataSource"));
    }

    private AxonBus bus(BeanFactory beans, Setup setup, Tally tally) {
        AxonBus bus = new AxonBus(beans.getBean(DataSource.class), beans.getBean(PlatformTransactionManager.class));
        if (setup.role() == Setup.Role.STORE) {
            return bus;
        }
        if (setup.writes()) {
            bus.startShipping(beans.getBean(Shipments.class), batchSize, segments);
        } else {
            IntStream.range(0, setup.listeners()).forEach(index -> bus.startCounting(index, tally, batchSize));
        }
        return bus;
    }
}
