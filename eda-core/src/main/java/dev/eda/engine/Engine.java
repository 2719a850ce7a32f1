package dev.eda.engine;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetterStore;
import dev.eda.EventPublisher;
import dev.eda.codec.Payloads;
import dev.eda.codec.Upcasters;
import dev.eda.deliver.AllDeadLetters;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterNotices;
import dev.eda.deliver.DeadLetterReporter;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.Watchdog;
import dev.eda.listener.ListenerRegistry;
import dev.eda.memory.InProcessBus;
import dev.eda.publish.Envelopes;
import dev.eda.publish.Publisher;
import dev.eda.publish.TimerScheduler;
import dev.eda.spi.Listener;
import dev.eda.spi.Monitor;
import dev.eda.spi.Provider;
import dev.eda.spi.Tenants;
import dev.eda.spi.Workload;
import dev.eda.store.ListenerBacklog;
import dev.eda.store.Storage;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * The running bus. Publishing and consuming start and stop apart, so that requests that are still in flight at
 * shutdown can publish after the listeners have stopped. Each of those steps is harmless when repeated.
 */
public final class Engine implements ModuleContext, AutoCloseable {

    private static final Log log = LogFactory.getLog(Engine.class);

    private final EngineSettings settings;
    private final ListenerRegistry listeners;

    private final Payloads payloads;

    private final InProcessBuses inProcess;
    private final Providers providers;

    private final Consumers consumers;
    private final StartChecks startChecks;
    private final SingletonSupplier<Upcasters> upcasters;
    private final ConsumerContext context;
    private final Publisher pipeline;
    private final TimerScheduler scheduler;
    private final AllDeadLetters deadLetters;
    private final DeadLetterPlaces deadLetterPlaces;

    private volatile boolean publishing;
    private volatile boolean consuming;

    public Engine(EngineSettings given, EngineParts parts) {
        this.listeners = parts.listeners();

        this.payloads = parts.payloads();
        this.upcasters =
                SingletonSupplier.of(() -> new Upcasters(parts.upcasters().get(), parts.payloads()));
        this.context = consumerContext(given, parts);
        this.providers = new Providers(given, parts, context);
        this.settings = providers.settings();
        listeners.belongTo(settings.groupOrApplication());
        this.inProcess = new InProcessBuses(settings, parts, context, timerClock(parts));
        Memberships memberships = new Memberships(settings, listeners);
        this.consumers = new Consumers(providers, memberships, context);
        this.startChecks = new StartChecks(given.identity(), providers, memberships, parts);
        PublishTargets targets = new PublishTargets(inProcess, providers, parts.tenants());
        this.pipeline = publisher(parts, targets);
        this.scheduler = new TimerScheduler(
                pipeline,
                parts.tenants(),
                targets::allOf,
                message -> reader().asStored(message, parts.workers().clock().now()));
        providers.tenantDatabases().onRecovery(consumers::lookAtParking);
        parts.transactions().beforeEachBegin(providers.tenantDatabases()::awaitOpen);
        this.deadLetterPlaces =
                new DeadLetterPlaces(providers, inProcess, consumers, memberships, parts.serializer(), context);
        this.deadLetters = new AllDeadLetters(deadLetterPlaces::sources, listeners, parts.tenants());
        listeners.onAddition(consumers::listenersAdded);
        listeners.onAddition(startChecks::listenersAdded);
        listeners.onAddition(() -> {
            if (publishing) {
                expectTimeouts();
            }
        });
    }

    private void expectTimeouts() {
        listeners.listeners().stream()
                .map(context.watchdog()::timeoutOf)
                .min(Comparator.naturalOrder())
                .ifPresent(context.watchdog()::expect);
    }

    private ConsumerContext consumerContext(EngineSettings settings, EngineParts parts) {
        Supplier<Monitor> monitor =
                SingletonSupplier.of(() -> Monitor.of(parts.monitors().get()))::obtain;
        DeadLetterReporter reporter = new DeadLetterReporter(
                SingletonSupplier.of(parts.deadLetterStores())::obtain,
                monitor,
                new DeadLetterNotices(parts.listeners(), this::pipeline, monitor));
        return new ConsumerContext(
                new EventReader(parts.serializer(), upcasters::obtain),
                SingletonSupplier.of(parts.listenerInterceptors())::obtain,
                settings.retries(),
                settings.breaker(),
                reporter,
                new MemoryDeadLetters(
                        settings.limits().deadLetterCapacity(),
                        reporter,
                        parts.workers().clock()),
                new Watchdog(parts.workers(), settings.limits().timeout()),
                settings.limits().concurrency(),
                settings.limits().shutdownTimeout(),
                parts.workers(),
                parts.tenants(),
                monitor);
    }

    /** With a database, its clock decides for all providers and instances alike. */
    private InstantSource timerClock(EngineParts parts) {
        EngineClock own = parts.workers().clock();
        Supplier<InstantSource> chosen = SingletonSupplier.<InstantSource>of(() -> parts.clock()
                .get()
                .filter(application -> providers.storage() == null)
                .<InstantSource>map(own::shift)
                .orElse(own::now))::obtain;
        return () -> chosen.get().instant();
    }

    private Publisher publisher(EngineParts parts, PublishTargets targets) {
        return new Publisher(
                new Envelopes(
                        settings.application(),
                        settings.storedName(),
                        parts.payloads(),
                        parts.workers().clock(),
                        settings.limits().maxCausationDepth(),
                        parts.tenants(),
                        settings.destinations()),
                SingletonSupplier.of(parts.publishInterceptors())::obtain,
                targets::of,
                parts.transactions(),
                parts.serializer(),
                settings.limits().maxEventSize(),
                context.monitor(),
                parts.tracer());
    }

    @Override
    public EventPublisher publisher() {
        return new EnginePublisher(this, listeners, pipeline);
    }

    @Override
    public Publisher pipeline() {
        return pipeline;
    }

    @Override
    public TimerScheduler scheduler() {
        return scheduler;
    }

    @Override
    public BooleanSupplier sentSoFar(@Nullable String tenant, String provider, Set<String> destinations) {
        return providers.tenantDatabases().sentSoFar(tenant, provider, destinations);
    }

    public AllDeadLetters deadLetters() {
        return deadLetters;
    }

    /** How many dead letters are only in this process's memory. */
    public long deadLettersInMemory() {
        return context.memoryDeadLetters()
                .withSiblings()
                .mapToLong(store -> store.count(DeadLetterFilter.all()))
                .sum();
    }

    public Providers providers() {
        return providers;
    }

    public Consumers consumers() {
        return consumers;
    }

    public ListenerRegistry listeners() {
        return listeners;
    }

    @Override
    public Workers workers() {
        return context.workers();
    }

    @Override
    public Tenants tenants() {
        return context.tenants();
    }

    @Override
    public Payloads payloads() {
        return payloads;
    }

    @Override
    public EventReader reader() {
        return context.reader();
    }

    @Override
    public Delivery delivery() {
        return context.delivery();
    }

    @Override
    public Monitor monitor() {
        return context.monitor().get();
    }

    @Override
    public Optional<Provider> providerOf(String destination) {
        return Optional.ofNullable(providers.all().get(settings.providerOf(destination)));
    }

    @Override
    public @Nullable Storage storage() {
        return providers.storage();
    }

    @Override
    public void onTenantDatabaseOpened(Consumer<String> action) {
        providers.tenantDatabases().onOpen(action);
    }

    @Override
    public void lookAtParking() {
        consumers.lookAtParking();
    }

    /** What the providers, the background loops and the modules know to be wrong. It asks no database or broker. */
    public List<Problem> problems() {
        return Stream.of(
                        providers.all().values().stream().flatMap(provider -> provider.problems().stream()),
                        providers.tenantDatabases().problems(),
                        consumers.problems(),
                        context.watchdog().problems().stream(),
                        workers().problems().stream(),
                        monitor().problems().stream())
                .flatMap(problems -> problems)
                .toList();
    }

    @Override
    public EngineSettings settings() {
        return settings;
    }

    /** The default {@link DeadLetterStore}. */
    public DeadLetterStore deadLetterStore() {
        return new DeadLetterView(deadLetters, deadLetterPlaces::store);
    }

    public synchronized void startPublishing() {
        if (!publishing) {
            // The upcasters are read now, so that a mistake among them stops the start.
            startChecks.run(upcasters.obtain());
            publishing = true;
            expectTimeouts();
            context.watchdog().start();
            providers.start();
            consumers.prepare(settings.consumersEnabled());
            inProcess.all().forEach(InProcessBus::start);
            log.info(summary());
        }
    }

    public synchronized void startConsuming() {
        if (!consuming) {
            consuming = true;
            if (settings.consumersEnabled()) {
                consumers.start();
            }
        }
    }

    // Stopping waits without this object's lock, since a listener that is finishing may start or stop the bus too.

    public void stopConsuming() {
        consuming = false;
        consumers.stop();
    }

    public void stopPublishing() {
        synchronized (this) {
            if (!publishing) {
                return;
            }
            publishing = false;
            inProcess.all().forEach(InProcessBus::stop);
        }
        inProcess.drain();
        consumers.leave();
        providers.stop();
    }

    public boolean isPublishing() {
        return publishing;
    }

    @Override
    public synchronized boolean isConsuming() {
        return consuming;
    }

    /** What is left to do, on this instance. */
    public Workload workload() {
        // Each part looks upstream first, so an event can only slip past by a listener publishing or failing.
        long before = finished();
        Workload workload = Stream.of(
                        Stream.of(providers.tenantDatabases().workload()),
                        providers.all().values().stream()
                                .map(provider -> provider.sending().workload()),
                        consumers.workloads(),
                        inProcess.all().stream().map(InProcessBus::workload))
                .flatMap(part -> part)
                .reduce(Workload.IDLE, Workload::and);
        return !monitor().isBusy() && finished() == before ? workload : workload.and(Workload.BUSY);
    }

    public List<Watchdog.LongAttempt> longAttempts() {
        return context.watchdog().longAttempts();
    }

    /** By listener, the events that wait in this instance's memory. */
    public Map<String, ListenerBacklog> backlogs() {
        return Stream.concat(
                        Stream.of(consumers.backlogs()),
                        inProcess.all().stream().map(InProcessBus::backlogs))
                .flatMap(backlogs -> backlogs.entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, ListenerBacklog::plus));
    }

    private long finished() {
        return consumers.finished() + inProcess.finished();
    }

    @Override
    public void close() {

        stopConsuming();
        stopPublishing();
        inProcess.all().forEach(InProcessBus::close);
        consumers.close();
        context.watchdog().stop();
        providers.close();
    }

    private String summary() {
        long count = listeners.listeners().stream().map(Listener::id).distinct().count();
        Storage storage = providers.storage();
        boolean durable = inProcess.all().isEmpty() && (storage == null || storage.survivesRestart());
        return "EDA started: provider " + String.join(" + ", settings.providersInUse())
                + ", group " + settings.groupOrApplication()
                + ", " + count + (count == 1 ? " listener" : " listeners")
                + (settings.consumersEnabled() ? "" : ", consumers off")
                + (durable ? "" : ". Events are not durable: those held in memory are lost when the process ends.");
    }
}
