package dev.eda.engine;

import dev.eda.deliver.ConsumerContext;
import dev.eda.memory.InProcessBus;
import dev.eda.schedule.Scheduler;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.InstantSource;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The providers {@code memory} and {@code executor}, as far as they are in use. */
final class InProcessBuses {

    private static final Log log = LogFactory.getLog(InProcessBuses.class);

    private final EngineSettings settings;
    private final Workers workers;
    private final Map<String, InProcessBus> byProvider = new LinkedHashMap<>();

    InProcessBuses(EngineSettings settings, EngineParts parts, ConsumerContext context, InstantSource timerClock) {
        this.settings = settings;
        this.workers = parts.workers();
        settings.providersInUse().stream().filter(EngineSettings::isInProcess).forEach(name -> {
            boolean memory = name.equals(EngineSettings.MEMORY);
            Executor executor =
                    memory ? workers.listenerThreads() : parts.executor().get();
            byProvider.put(
                    name,
                    new InProcessBus(
                            new InProcessBus.Settings(
                                    memory,
                                    parts.tenants().detached(executor),
                                    threadsOf(executor),
                                    settings.limits().queueCapacity(),
                                    settings.deadLettersEnabled(),
                                    timerClock),
                            parts.listeners().routes(listener -> true),
                            context));
        });
    }

    /**
     * One of a shared pool's threads stays free, or listeners that await an {@code @Async} call would deadlock. Another
     * is kept for a listener that has none.
     */
    private static Scheduler.Shares threadsOf(Executor executor) {
        return executor instanceof ThreadPoolTaskExecutor pool && pool.getQueueCapacity() > 0
                ? new Scheduler.Shares(Math.max(1, pool.getCorePoolSize() - 2), Math.max(1, pool.getCorePoolSize() - 1))
                : Scheduler.Shares.UNLIMITED;
    }

    Collection<InProcessBus> all() {
        return byProvider.values();
    }

    Map<String, InProcessBus> byProvider() {
        return byProvider;
    }

    /** One bus's listeners may publish to another, so this goes round until nothing more has run. */
    void drain() {
        Stopwatch waited = workers.stopwatch();
        long before;
        int left;
        do {
            before = finished();
            left = all().stream()
                    .mapToInt(
                            bus -> bus.drain(settings.limits().shutdownTimeout().minus(waited.elapsed())))
                    .sum();
        } while (left == 0 && finished() != before);
        if (left > 0) {
            log.warn(left + " in-memory event(s) are still undelivered, and will be lost on exit");
        }
    }

    long finished() {
        return all().stream().mapToLong(InProcessBus::finished).sum();
    }
}
