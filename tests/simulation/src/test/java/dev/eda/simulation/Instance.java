package dev.eda.simulation;

import dev.eda.DeadLetterFilter;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.TenantContext;
import dev.eda.TenantNames;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.codec.Payloads;
import dev.eda.deliver.Backoff;
import dev.eda.deliver.CircuitBreaker;
import dev.eda.deliver.RetrySettings;
import dev.eda.engine.Engine;
import dev.eda.engine.EngineParts;
import dev.eda.engine.EngineSettings;
import dev.eda.listener.ListenerRegistry;
import dev.eda.publish.Transactions;
import dev.eda.spi.EventPattern;
import dev.eda.spi.FlowControl;
import dev.eda.spi.Listener;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.spi.Tenants;
import dev.eda.transport.Transport;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** One process of the application: the real engine, with a transactional, a plain and a batch listener. */
final class Instance {

    static final String TRANSACTIONAL = "ledger";
    static final String PLAIN = "mailer";
    static final String BATCH = "index";
    /** Only the new version has it. */
    static final String ADDED = "audit";

    private static final Payloads PAYLOADS = new Payloads(JsonMapper.shared());
    private static final JsonEventSerializer SERIALIZER = new JsonEventSerializer(PAYLOADS.mapper());

    final Scheduler.Jvm process;
    final boolean isNewVersion;

    private final World world;
    private final Workers workers;
    private final PlatformTransactionManager manager;
    private final Engine engine;
    private final TenantContext tenants = new TenantContext() {
        private final ThreadLocal<String> current = new ThreadLocal<>();

        @Override
        public String current() {
            return current.get();
        }

        @Override
        public AutoCloseable enter(String tenant) {
            current.set(tenant);
            return current::remove;
        }

        @Override
        public Set<String> tenantsWithOwnDatabase() {
            return Set.of(World.WITH_OWN_DATABASE);
        }
    };
    private boolean up;

    Instance(World world, String name, boolean isNewVersion) {
        this.world = world;
        this.process = new Scheduler.Jvm(name);
        this.isNewVersion = isNewVersion;
        this.workers = new Workers(new EngineClock(new VirtualPlatform(world.scheduler, process)));
        this.manager = world.database.newTransactionManager(this::commit);
        Transactions transactions = new Transactions();
        transactions.postProcessBeforeInitialization(manager, "manager");
        this.engine = new Engine(
                settings(world.breaker),
                new EngineParts(
                        listeners(),
                        transactions,
                        PAYLOADS,
                        List::of,
                        SERIALIZER,
                        List::of,
                        (namespace, application, unused) -> world.storage,
                        List.of(new Transport.Factory(
                                FakeBroker.NAME, true, (context, topics) -> world.broker.connect(topics))),
                        workers,
                        world.hasTenants ? new Tenants(() -> tenants, Runnable::run) : Tenants.NONE,
                        Optional::empty,
                        () -> Runnable::run,
                        List::of,
                        List::of,
                        List::of,
                        List::of,
                        List::of,
                        null));
    }

    private static EngineSettings settings(CircuitBreaker.Settings breaker) {
        return new EngineSettings(
                "eda",
                "shop",
                "shop",
                "shop",
                new EngineSettings.Succession(List.of(), EdaListener.Start.UNSET),
                FakeBroker.NAME,
                Map.of(),
                new RetrySettings(
                        2,
                        Duration.ofMillis(500),
                        Backoff.LINEAR,
                        Duration.ofMinutes(1),
                        List.of(),
                        id -> RetrySettings.Overrides.NONE),
                breaker,
                true,
                true,
                new EngineSettings.Limits(
                        3, 100, 100, PublishTarget.UNLIMITED, 1000, Duration.ofMinutes(30), Duration.ofSeconds(8)),
                new EngineSettings.Brokers(true, Set.of()));
    }

    private ListenerRegistry listeners() {
        ListenerRegistry registry = new ListenerRegistry();
        registry.register(
                bean(TRANSACTIONAL, false, new Listener.Transaction(manager, TransactionDefinition.withDefaults())));
        registry.register(bean(PLAIN, false, null));
        if (world.hasBatchListener) {
            registry.register(bean(BATCH, true, null));
        }
        if (isNewVersion) {
            registry.register(bean(ADDED, false, null));
        }
        return registry;
    }

    private Subscriber bean(String id, boolean batch, Listener.Transaction transaction) {
        Listener.Handler handler = (events, context) -> {
            Set<String> keys = events.stream().map(TenantNames::keyOf).collect(Collectors.toCollection(TreeSet::new));
            keys.stream()
                    .filter(key -> transaction == null || isFirstInTransaction(key))
                    .forEach(key -> world.promises.begins(process, id, key, world.broker.timeOfLoss(process, key)));
            if (events.stream().anyMatch(event -> !Objects.equals(event.tenant(), tenants.current()))) {
                world.promises.broken("Tenants stay apart", id + " ran in " + tenants.current() + " for " + keys);
            }
            world.work(id, events);
            for (EventEnvelope event : events) {
                Runnable effect = () ->
                        world.promises.handled(id, TenantNames.keyOf(event), event.eventId(), transaction != null);
                if (transaction != null) {
                    world.database.onCommit(effect);
                } else {
                    effect.run();
                }
            }
        };
        Selector orders = new Selector(
                List.of(EventPattern.of("*")),
                Set.of(FakeBroker.DESTINATION),
                Set.of(),
                world.orders.getOrDefault(id, 0),
                null);
        Listener.Options options = new Listener.Options(
                null, true, batch, null, null, transaction, world.limits.getOrDefault(id, FlowControl.DEFAULTS));
        return new Subscriber(
                id, List.of(new Listener(id, Set.of(), List.of(orders), Map.of(), options, handler)), true);
    }

    /** A shared commit is one attempt, as a batch is, although it calls the listener for each event. */
    private static boolean isFirstInTransaction(String key) {
        record Begun(String key) implements TransactionSynchronization {}
        boolean first = !TransactionSynchronizationManager.getSynchronizations().contains(new Begun(key));
        TransactionSynchronizationManager.registerSynchronization(new Begun(key));
        return first;
    }

    /** Now and then it comes long after the transaction's rows have got their ids. */
    private void commit(Runnable effect) {
        if (world.isTroubled() && world.scheduler.random.nextInt(25) == 0) {
            world.scheduler.sleep(Duration.ofMillis(world.scheduler.random.nextInt(1_500)));
        }
        world.network.run("commit", effect);
    }

    void start() {
        inThread("main", () -> {
            world.trace.add("starts");
            engine.startPublishing();
            engine.startConsuming();
            up = true;
        });
    }

    boolean isUp() {
        return up && !process.dead;
    }

    void stop() {
        up = false;
        inThread("shutdown", () -> {
            world.trace.add("stops");
            engine.close();
            process.dead = true;
        });
    }

    void crash() {
        world.trace.add("kills " + process.name);
        process.dead = true;
    }

    /**
     * The key's row lock gives the transactions of all instances their order, as it does in an application.
     *
     * @param key with the tenant in it, if there is one
     */
    void publish(String key, List<String> ids, boolean rollBack) {
        request(key, rollBack, () -> {
            world.database.lock(key);
            for (String id : ids) {
                world.database.onCommit(() -> world.promises.committed(key, id, isNewVersion));
                engine.publisher().publish(event(key, id));
            }
        });
    }

    /** Sets or moves the timer that has this key as its id. */
    void schedule(String key, String id, Duration delay, boolean rollBack) {
        request(key, rollBack, () -> {
            engine.scheduler()
                    .schedule(TenantNames.nameOf(key), workers.clock().now().plus(delay), event(key, id));
            world.database.onCommit(() -> world.promises.timerSet(key, id));
        });
    }

    void cancel(String key, boolean rollBack) {
        request(key, rollBack, () -> {
            boolean found = engine.scheduler().cancel(TenantNames.nameOf(key));
            world.database.onCommit(() -> world.promises.timerCancelled(key, found));
        });
    }

    private EventEnvelope event(String key, String id) {
        return EventEnvelope.builder(FakeBroker.DESTINATION, "placed")
                .key(TenantNames.nameOf(key))
                .eventId(id)
                .timestamp(workers.clock().now())
                .build();
    }

    private void request(String key, boolean rollBack, Runnable work) {
        inThread("request", () -> {
            try (Tenants.Scope entered = engine.tenants().enter(TenantNames.tenantOf(key))) {
                new TransactionTemplate(manager).executeWithoutResult(transaction -> {
                    work.run();
                    if (rollBack) {
                        transaction.setRollbackOnly();
                    }
                });
            }
        });
    }

    void replayDeadLetters() {
        inThread("operator", () -> engine.deadLetters().replay(DeadLetterFilter.all()));
    }

    /** Whoever has made a call may be told that it failed, and needn't try again. */
    private void inThread(String name, Runnable work) {
        world.scheduler.start(process, name, () -> {
            try {
                work.run();
            } catch (Network.Fault e) {
                world.trace.add("gives up");
            }
        });
    }

    void tearDown() {
        workers.close();
    }
}
