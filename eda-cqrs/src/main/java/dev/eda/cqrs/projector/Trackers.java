package dev.eda.cqrs.projector;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.actuator.catalog.Readers;
import dev.eda.cqrs.CqrsTimeoutException;
import dev.eda.cqrs.Projector;
import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.ResetHandler;
import dev.eda.cqrs.model.Handler;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.BeanMethod;
import dev.eda.listener.ListenerHost;
import dev.eda.operate.Refused;
import dev.eda.spi.Listener;
import dev.eda.spi.Monitor;
import dev.eda.spi.Subscriber;
import dev.eda.workers.Polling;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;

/** Takes the listeners of {@link Projector} beans off the bus, and runs them while the bus's listeners run. */
public final class Trackers implements Projectors, ListenerHost, Monitor, Readers, SmartLifecycle {

    /** Just before the bus's listeners. */
    private static final int PHASE = Integer.MAX_VALUE - 101;

    private final ModuleContext engine;
    private final Events events;
    private final ConfigurableListableBeanFactory beans;
    private final Map<String, Tracker> byName = new ConcurrentSkipListMap<>();

    private final TenantTrackers ofTenants;
    private volatile boolean running;

    Trackers(ModuleContext engine, Events events, ConfigurableListableBeanFactory beans) {
        this.engine = engine;
        this.events = events;
        this.beans = beans;
        this.ofTenants = new TenantTrackers(engine, events, byName.values());
        events.onAppend(this::wakeUp);
    }

    private void wakeUp() {
        String owner = events.ownerOfStores();
        if (owner == null) {
            byName.values().forEach(tracker -> tracker.loop.wakeUp());
        } else {
            ofTenants.wakeUp(owner);
        }
    }

    @Override
    public boolean adopts(Class<?> beanType, Subscriber listeners) {
        Projector annotation = AnnotatedElementUtils.findMergedAnnotation(beanType, Projector.class);
        if (annotation == null) {
            return false;
        }
        String projector = "The projector " + beanType.getName();
        Assert.state(
                !running, () -> projector + " was found only after the start. Declare its bean with its own class.");
        Assert.isTrue(annotation.version() >= 1, () -> projector + " needs a version of 1 or more");
        listeners.listeners().forEach(this::check);
        Projection projection =
                new Projection(annotation, listeners, resetOf(listeners.id(), beanType), engine.delivery());
        Tracker tracker =
                new Tracker(projection, events, null, engine.settings().groupOrApplication(), engine.workers());
        Assert.isNull(
                byName.putIfAbsent(projection.name, tracker),
                () -> projector + " has the name of another: '" + projection.name + "'");

        return true;
    }

    private @Nullable Runnable resetOf(String bean, Class<?> type) {
        List<Handler> resets =
                Handler.all(type, ResetHandler.class, parameter -> beans.getBean(parameter.getParameterType()));
        if (resets.isEmpty()) {
            return null;
        }
        Handler reset = resets.get(0);
        reset.require(
                resets.size() == 1 && reset.method().getParameterCount() == 0,
                "A projector may have one @ResetHandler, without parameters");
        BeanMethod method = BeanMethod.of(beans, bean, type, reset.method());
        return () -> reset.call(method::invoke);
    }

    private void check(Listener listener) {
        Listener.Options options = listener.options();
        Listener.Transaction transaction = options.transaction();
        if (options.membership() != null
                || options.retries() != null
                || options.retryDelay() != null
                || (transaction != null
                        && !events.sharedStores().isInMemory()
                        && !transaction.manager().equals(events.sharedStores().manager()))) {
            throw new EdaConfigurationException(
                    "The listener " + listener.handler()
                            + " is a projector's, which reads the event store in transactions on EDA's database.",
                    "Remove its group, broadcast, retries, retryDelay and any other transaction manager.");
        }
    }

    @Override
    public List<Status> status() {
        return byName.values().stream().map(this::status).toList();
    }

    private Status status(Tracker tracker) {
        String owner = events.ownerOfStores();
        return owner == null ? tracker.status() : ofTenants.of(owner, tracker).status();
    }

    @Override
    public List<Reader> readers() {
        return byName.values().stream().map(Tracker::reader).toList();
    }

    @Override
    public void reset(String name) {
        Tracker tracker = named(name);
        if (engine.tenants().entered() != null) {
            throw new Refused("A reset starts the projector again for all tenants. Ask for it outside any tenant.");
        }
        tracker.reset();
        ofTenants.lookAgain(tracker);
    }

    @Override
    public void awaitCaughtUp(String name, Duration timeout) {
        Tracker tracker = named(name);
        String owner = events.ownerOfStores();
        long end = status(tracker).end();
        tracker.loop.wakeUp();
        if (!Polling.until(
                engine.workers(),
                timeout,
                () -> owner == null
                        ? tracker.checkpoint().position() >= end
                        : ofTenants.of(owner, tracker).hasReached(end))) {
            Status now = status(tracker);
            throw new CqrsTimeoutException("The projector '" + name + "' is at " + now.position() + " of " + end
                    + (now.problem() == null ? "" : ": " + now.problem()));
        }
    }

    private Tracker named(String name) {
        Tracker tracker = byName.get(name);
        Assert.isTrue(tracker != null, () -> "There is no projector '" + name + "'. There are " + byName.keySet());
        return tracker;
    }

    @Override
    public boolean isBusy() {
        return byName.values().stream()
                        .filter(tracker -> tracker.loop.isRunning())
                        .anyMatch(tracker -> tracker.checkpoint().position()
                                < events.sharedStores().streamStore().lastPosition())
                || ofTenants.isBusy();
    }

    @Override
    public List<Problem> problems() {
        return ofTenants.problems();
    }

    @Override
    public void start() {
        Stream.of(beans.getBeanNamesForAnnotation(Projector.class)).forEach(this::requireAdopted);
        if (engine.settings().consumersEnabled()) {
            byName.values().forEach(Tracker::prepare);
            byName.values().forEach(tracker -> tracker.loop.start());
            ofTenants.start();
        }
        running = true;
    }

    private void requireAdopted(String bean) {
        Projector annotation = requireNonNull(beans.findAnnotationOnBean(bean, Projector.class));
        if (!byName.containsKey(annotation.name())) {
            throw new EdaConfigurationException(
                    "The projector '" + annotation.name() + "' has no listeners.",
                    "Put @EdaListener on the methods of the bean '" + bean + "' that take events.");
        }
    }

    @Override
    public void stop() {
        running = false;
        byName.values().forEach(tracker -> tracker.loop.requestStop());
        ofTenants.stop(engine.settings().limits().shutdownTimeout());
        byName.values()
                .forEach(tracker -> tracker.loop.stop(engine.settings().limits().shutdownTimeout()));
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
