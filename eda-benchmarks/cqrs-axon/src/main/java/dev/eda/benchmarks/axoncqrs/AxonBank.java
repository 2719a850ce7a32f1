package dev.eda.benchmarks.axoncqrs;

import com.zaxxer.hikari.HikariDataSource;
import dev.eda.benchmarks.axon.AxonStores;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Bank;
import dev.eda.benchmarks.workload.BankWorkloads;
import dev.eda.benchmarks.workload.Jvm;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.axonframework.commandhandling.CommandHandler;
import org.axonframework.commandhandling.SimpleCommandBus;
import org.axonframework.commandhandling.gateway.CommandGateway;
import org.axonframework.commandhandling.gateway.DefaultCommandGateway;
import org.axonframework.common.caching.WeakReferenceCache;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.eventhandling.TrackingEventProcessor;
import org.axonframework.eventsourcing.AggregateSnapshotter;
import org.axonframework.eventsourcing.CachingEventSourcingRepository;
import org.axonframework.eventsourcing.EventCountSnapshotTriggerDefinition;
import org.axonframework.eventsourcing.EventSourcingHandler;
import org.axonframework.eventsourcing.EventSourcingRepository;
import org.axonframework.eventsourcing.GenericAggregateFactory;
import org.axonframework.modelling.command.AggregateAnnotationCommandHandler;
import org.axonframework.modelling.command.AggregateIdentifier;
import org.axonframework.modelling.command.AggregateLifecycle;
import org.axonframework.modelling.command.TargetAggregateIdentifier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Axon with a caching repository, snapshots in the background, and no server. */
public final class AxonBank implements Bank {

    public record Open(String id) {}

    public record Deposit(@TargetAggregateIdentifier String id, int events) {}

    public record Opened(String id) {}

    public record Deposited(String id, long amount) {}

    public static final class Account {
        @AggregateIdentifier
        public @Nullable String id;

        public long balance;

        public Account() {}

        @CommandHandler
        public Account(Open command) {
            AggregateLifecycle.apply(new Opened(command.id()));
        }

        @CommandHandler
        public void handle(Deposit command) {
            for (int n = 0; n < command.events(); n++) {
                AggregateLifecycle.apply(new Deposited(command.id(), 1));
            }
        }

        @EventSourcingHandler
        public void on(Opened event) {
            id = event.id();
        }

        @EventSourcingHandler
        public void on(Deposited event) {
            balance += event.amount();
        }
    }

    public record Sum(AtomicLong left, Semaphore done) {
        @EventHandler
        public void on(Deposited event) {
            if (left.addAndGet(-event.amount()) == 0) {
                done.release();
            }
        }
    }

    /** Axon's own cache without a library forgets at each collection, unless somebody holds the entries. */
    private static final class HoldingCache extends WeakReferenceCache {
        private final Map<Object, Object> held = new ConcurrentHashMap<>();

        @Override
        public void put(Object key, Object value) {
            held.put(key, value);
            super.put(key, value);
        }
    }

    private final HikariDataSource pool = new HikariDataSource();
    private final ExecutorService snapshots = Executors.newSingleThreadExecutor();
    private final AxonStores stores;
    private final CommandGateway commands;

    private AxonBank(String url) {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(20);
        stores = new AxonStores(pool, new JdbcTransactionManager(pool));
        AggregateSnapshotter snapshotter = AggregateSnapshotter.builder()
                .aggregateFactories(new GenericAggregateFactory<>(Account.class))
                .eventStore(stores.events)
                .transactionManager(stores.transactions)
                .executor(snapshots)
                .build();
        CachingEventSourcingRepository<Account> repository = EventSourcingRepository.builder(Account.class)
                .eventStore(stores.events)
                .cache(new HoldingCache())
                .snapshotTriggerDefinition(new EventCountSnapshotTriggerDefinition(snapshotter, 100))
                .build();
        SimpleCommandBus bus = SimpleCommandBus.builder()
                .transactionManager(stores.transactions)
                .build();
        var unused = AggregateAnnotationCommandHandler.<Account>builder()
                .aggregateType(Account.class)
                .repository(repository)
                .build()
                .subscribe(bus);
        commands = DefaultCommandGateway.builder().commandBus(bus).build();
    }

    @Override
    public void open(String account) {
        var unused = commands.sendAndWait(new Open(account));
    }

    @Override
    public void deposit(String account, int events) {
        var unused = commands.sendAndWait(new Deposit(account, events));
    }

    @Override
    public void project(long sum) {
        Sum projection = new Sum(new AtomicLong(sum), new Semaphore(0));
        TrackingEventProcessor processor =
                stores.startProcessor(UUID.randomUUID().toString(), projection, 2_000);
        projection.done().acquireUninterruptibly();
        var unused = processor.shutdownAsync();
    }

    @Override
    public void close() {
        snapshots.shutdownNow();
        stores.close();
        pool.close();
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        LoggingSystem.get(AxonBank.class.getClassLoader()).setLogLevel("ROOT", LogLevel.WARN);
        System.exit(new BankWorkloads(AxonBank::new, new Options(arguments)).run() ? 0 : 1);
    }
}
