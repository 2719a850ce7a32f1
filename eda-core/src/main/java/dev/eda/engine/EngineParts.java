package dev.eda.engine;

import dev.eda.DeadLetterStore;
import dev.eda.EventSerializer;
import dev.eda.ListenerInterceptor;
import dev.eda.PublishInterceptor;
import dev.eda.Upcaster;
import dev.eda.codec.EventClasses;
import dev.eda.codec.Payloads;
import dev.eda.listener.ListenerRegistry;
import dev.eda.publish.Transactions;
import dev.eda.spi.Monitor;
import dev.eda.spi.PastReader;
import dev.eda.spi.PublishTracer;
import dev.eda.spi.Tenants;
import dev.eda.store.Storage;
import dev.eda.transport.Transport;
import dev.eda.workers.Workers;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the application supplies. Those that are suppliers may themselves depend on the publisher, and are first
 * asked for once they are needed.
 *
 * @param executor only asked for if the {@code executor} provider is in use
 * @param clock the application's own, which timers follow if there is no database
 * @param deadLetterStores the application's own
 */
public record EngineParts(
        ListenerRegistry listeners,
        Transactions transactions,
        Payloads payloads,
        EventClasses eventClasses,
        EventSerializer serializer,
        Supplier<List<Upcaster>> upcasters,
        Storage.@Nullable Factory storage,
        List<Transport.Factory> brokers,
        Workers workers,
        Tenants tenants,
        Supplier<Optional<Clock>> clock,
        Supplier<Executor> executor,
        Supplier<List<PublishInterceptor>> publishInterceptors,
        Supplier<List<ListenerInterceptor>> listenerInterceptors,
        Supplier<List<DeadLetterStore>> deadLetterStores,
        Supplier<List<Monitor>> monitors,
        Supplier<List<PastReader>> pastReaders,

        @Nullable PublishTracer tracer) {}
