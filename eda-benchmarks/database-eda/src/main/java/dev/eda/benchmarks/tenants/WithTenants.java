package dev.eda.benchmarks.tenants;

import dev.eda.EventPublisher;
import dev.eda.TenantContext;
import dev.eda.benchmarks.eda.EdaContender;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.support.GenericApplicationContext;

/** EDA at its defaults, with a {@link TenantContext}. Each transaction is of one of so many tenants. */
final class WithTenants implements Contender, TenantContext {

    private final Contender plain = new EdaContender();
    private final ThreadLocal<String> current = new ThreadLocal<>();
    private final List<String> names;

    WithTenants(int count) {
        this.names =
                IntStream.range(0, count).mapToObj(number -> "tenant-" + number).toList();
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        plain.register(context, setup, tally);
        context.registerBean(TenantContext.class, () -> this);
        context.registerBean(
                "tenantsBus",
                Bus.class,
                () -> bus(context.getBean(EventPublisher.class)),
                bean -> bean.setPrimary(true));
    }

    private Bus bus(EventPublisher publisher) {
        return events -> {
            current.set(names.get(ThreadLocalRandom.current().nextInt(names.size())));
            events.forEach(event -> publisher.publish(EdaContender.Placed.of(event)));
            current.remove();
        };
    }

    @Override
    public @Nullable String current() {
        return current.get();
    }

    @Override
    public AutoCloseable enter(String tenant) {
        current.set(tenant);
        return current::remove;
    }
}
