package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterStore;
import dev.eda.EdaOperations;
import dev.eda.EventPublisher;
import dev.eda.EventSerializer;
import dev.eda.codec.Payloads;
import dev.eda.codec.Upcasters;
import dev.eda.consume.ConsumerContext;
import dev.eda.deliver.AllDeadLetters;
import dev.eda.deliver.DeadLetterReporter;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.ParkedMail;
import dev.eda.listener.ListenerRegistry;
import dev.eda.memory.InProcessBus;
import dev.eda.operate.Buses;
import dev.eda.operate.Jobs;
import dev.eda.operate.KnownDestinations;
import dev.eda.operate.Operations;
import dev.eda.operate.Refused;
import dev.eda.publish.Envelopes;
import dev.eda.publish.Publisher;
import dev.eda.spi.Destination;
import dev.eda.spi.Erasure;
import dev.eda.spi.History;
import dev.eda.spi.Listener;
import dev.eda.spi.Message;
import dev.eda.spi.Monitor;
import dev.eda.spi.Problem;
import dev.eda.spi.Provider;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Workers;
import dev.eda.spi.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * The running bus. Publishing and consuming start and stop apart, so that requests that are still in flight at
 * shutdown can publish after the listeners have stopped. Each of those steps is harmless when repeated.
 */
public final class Engine implements AutoCloseable {

    private static final Log log = LogFactory.getLog(Engine.class);

    private final EngineSettings settings;
    private final ListenerRegistry listeners;
    private final EventSerializer serializer;
    private final Payloads payloads;

    private final InProcessBuses inProcess;
    private final DurableBuses durables;
    private final SingletonSupplier<Upcasters> upcasters;
    private final ConsumerContext context;
    private final Publisher pipeline;
    private final EventPublisher publisher;
    private final AllDeadLetters deadLetters;
    private final KnownDestinations destinations;
    private final Jobs jobs;
    private volatile boolean publishing;
    private volatile boolean consuming;

    public Engine(EngineSettings given, EngineParts parts) {
        this.listeners = parts.listeners();
        this.serializer = parts.serializer();
        this.payloads = parts.payloads();
        this.jobs = new Jobs(parts.workers());
        this.upcasters =
                SingletonSupplier.of(() -> new Upcasters(parts.upcasters().get(), parts.payloads()));
        this.context = consumerContext(given, parts);
        this.durables = new DurableBuses(given, parts, context);
        this.settings = durables.settings();
        this.inProcess = new InProcessBuses(settings, parts, context);
        Map<String, PublishTarget> publishTargets = new HashMap<>();
        settings.providersInUse()
                .forEach(name -> publishTargets.put(
                        name,
                        EngineSettings.isInProcess(name)
                                ? inProcess.of(name)
                                : durables.of(name).provider().publishTarget()));
        this.pipeline = publisher(publishTargets, parts);
        this.publisher = new EnginePublisher(this, listeners, pipeline);
        this.deadLetters = new AllDeadLetters(
                () -> Stream.concat(context.memoryDeadLetters().withSiblings(), durables.deadLetters())
                        .toList());
        this.destinations =
                new KnownDestinations(parts.knownEvents(), listeners, context.monitor(), durables, deadLetters);
        listeners.onAddition(durables::listenersAdded);
    }

    private ConsumerContext consumerContext(EngineSettings settings, EngineParts parts) {
        Supplier<Monitor> monitor =
                SingletonSupplier.of(() -> Monitor.of(parts.monitors().get()))::obtain;
        DeadLetterReporter reporter =
                new DeadLetterReporter(SingletonSupplier.of(parts.deadLetterStores())::obtain, monitor);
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
                settings.limits().concurrency(),
                settings.limits().shutdownTimeout(),
                parts.workers(),
                monitor);
    }

    private Publisher publisher(Map<String, PublishTarget> byProvider, EngineParts parts) {
        PublishTarget usual = requireNonNull(byProvider.get(settings.provider()));

        return new Publisher(
                new Envelopes(
                        settings.application(),
                        parts.payloads(),
                        parts.workers().clock()),
                SingletonSupplier.of(parts.publishInterceptors())::obtain,
                byProvider.size() == 1
                        ? destination -> usual
                        : destination -> requireNonNull(byProvider.get(settings.providerOf(destination))),
                parts.transactions(),
                parts.serializer(),
                settings.limits().maxEventSize(),
                context.monitor(),
                parts.tracer());
    }

    public EventPublisher publisher() {
        return publisher;
    }

    /** The steps of publishing one by one, for modules. */
    public Publisher pipeline() {
        return pipeline;
    }

    public AllDeadLetters deadLetters() {
        return deadLetters;
    }

    public EdaOperations operations() {
        return new Operations(
                durables,
                deadLetters,
                listeners,
                destinations,
                jobs,
                workers(),
                this::announceErasure,
                "the application");
    }

    /** Other instances' views and journals learn of it from a tombstone, and so do those that are built later. */
    private void announceErasure(String destination, String key) {
        monitor().erased(destination, key);
        Provider provider = durables.providers().get(settings.providerOf(destination));
        if (provider != null
                && settings.destinations()
                                .getOrDefault(destination, Destination.DEFAULTS)
                                .foreign()
                        == null
                && provider.transport()
                        .history()
                        .filter(history -> history.retentionKind(destination) != History.RetentionKind.FOR_A_WHILE)
                        .isPresent()) {
            pipeline.publish(Erasure.of(destination, key));
        }
        List<String> left = monitor().stillHolding(destination, key);
        if (!left.isEmpty()) {
            throw new Refused("The key has been erased, except from " + String.join(", and from ", left) + ".");
        }
    }

    /** The durable providers, for those that look at them. */
    public Buses buses() {
        return durables;
    }

    public Workers workers() {
        return context.workers();
    }

    public Payloads payloads() {
        return payloads;
    }

    public EventReader reader() {
        return context.reader();
    }

    /** Runs a listener as the bus would, with its interceptors but no receipt, for a module that has its own events. */
    public Delivery delivery() {
        return context.delivery(null, new Semaphore(Integer.MAX_VALUE));
    }

    public Monitor monitor() {
        return context.monitor().get();
    }

    /** What waits in the mailboxes of the application's group, if there is a database. */
    public Optional<ParkedMail> parkedMail() {
        return durables.parkedMail();
    }

    /** What the providers, the background loops and the modules know to be wrong. It asks no database or broker. */
    public List<Problem> problems() {
        return Stream.of(
                        durables.all().stream().flatMap(DurableBus::problems),
                        workers().problems().stream(),
                        monitor().problems().stream())
                .flatMap(problems -> problems)
                .toList();
    }

    public EngineSettings settings() {
        return settings;
    }

    /** The default {@link DeadLetterStore}. */
    public DeadLetterStore deadLetterStore() {
        return new DeadLetterView(deadLetters, entry -> {
            String provider = settings.providerOf(entry.envelope().destination());
            if (EngineSettings.isInProcess(provider)) {
                inProcess.of(provider).store(entry);
            } else {
                durables.of(provider)
                        .store(entry, Message.of(entry.envelope(), serializer.serialize(entry.envelope())));
            }
        });
    }

    public synchronized void startPublishing() {
        if (!publishing) {
            // The upcasters are read now, so that a mistake among them stops the start.
            durables.checkChanges(upcasters.obtain());
            publishing = true;
            durables.startPublishing();
            inProcess.all().forEach(InProcessBus::start);
            log.info(summary());
        }
    }

    public synchronized void startConsuming() {
        if (!consuming) {
            consuming = true;
            if (settings.consumersEnabled()) {
                durables.all().forEach(DurableBus::startConsuming);
            }
        }
    }

    // Stopping waits without this object's lock, since a listener that is finishing may start or stop the bus too.

    public void stopConsuming() {
        consuming = false;
        durables.stopConsuming();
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
        durables.stopPublishing();
    }

    public boolean isPublishing() {
        return publishing;
    }

    /** It waits for a start that is under way. */
    public synchronized boolean isConsuming() {
        return consuming;
    }

    /** What is left to do, on this instance. */
    public Workload workload() {
        // Each part looks upstream first, so an event can only slip past by a listener publishing or failing.
        long before = finished();
        Workload workload = Stream.concat(
                        durables.all().stream().map(DurableBus::workload),
                        inProcess.all().stream().map(InProcessBus::workload))
                .reduce(Workload.IDLE, Workload::and);
        return !monitor().isBusy() && finished() == before ? workload : workload.and(Workload.BUSY);
    }

    private long finished() {
        return durables.all().stream().mapToLong(DurableBus::finished).sum() + inProcess.finished();
    }

    @Override
    public void close() {
        jobs.close();
        stopConsuming();
        stopPublishing();
        inProcess.all().forEach(InProcessBus::close);
        durables.all().forEach(bus -> bus.provider().close());
    }

    private String summary() {
        long count = listeners.listeners().stream().map(Listener::id).distinct().count();
        boolean durable = inProcess.all().isEmpty() && durables.surviveRestart();
        return "EDA started: provider " + String.join(" + ", settings.providersInUse())
                + ", group " + settings.groupOrApplication()
                + ", " + count + (count == 1 ? " listener" : " listeners")
                + (settings.consumersEnabled() ? "" : ", consumers off")
                + (durable ? "" : ". Events are not durable: those held in memory are lost when the process ends.");
    }
}
