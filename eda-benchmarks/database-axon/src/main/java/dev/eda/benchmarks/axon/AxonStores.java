package dev.eda.benchmarks.axon;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.axonframework.common.jdbc.ConnectionProvider;
import org.axonframework.common.jdbc.UnitOfWorkAwareConnectionProviderWrapper;
import org.axonframework.common.transaction.TransactionManager;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.SimpleEventHandlerInvoker;
import org.axonframework.eventhandling.TrackingEventProcessor;
import org.axonframework.eventhandling.TrackingEventProcessorConfiguration;
import org.axonframework.eventhandling.async.SequencingPolicy;
import org.axonframework.eventhandling.async.SequentialPerAggregatePolicy;
import org.axonframework.eventhandling.tokenstore.jdbc.GenericTokenTableFactory;
import org.axonframework.eventhandling.tokenstore.jdbc.JdbcTokenStore;
import org.axonframework.eventhandling.tokenstore.jdbc.PostgresTokenTableFactory;
import org.axonframework.eventsourcing.eventstore.EmbeddedEventStore;
import org.axonframework.eventsourcing.eventstore.jdbc.JdbcEventStorageEngine;
import org.axonframework.eventsourcing.eventstore.jdbc.MySqlEventTableFactory;
import org.axonframework.eventsourcing.eventstore.jdbc.PostgresEventTableFactory;
import org.axonframework.messaging.StreamableMessageSource;
import org.axonframework.serialization.Serializer;
import org.axonframework.serialization.json.JacksonSerializer;
import org.axonframework.spring.jdbc.SpringDataSourceConnectionProvider;
import org.axonframework.spring.messaging.unitofwork.SpringTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * An event store and its tracking processors. It is put together without Axon's starter and
 * configurer, because those start an update checker that reports to the vendor.
 */
public final class AxonStores implements AutoCloseable {

    public final TransactionManager transactions;
    public final EmbeddedEventStore events;
    private final JdbcTokenStore tokens;
    private final List<TrackingEventProcessor> processors = new ArrayList<>();

    public AxonStores(DataSource dataSource, PlatformTransactionManager transactionManager) {
        Serializer serializer = JacksonSerializer.defaultSerializer();
        ConnectionProvider connections =
                new UnitOfWorkAwareConnectionProviderWrapper(new SpringDataSourceConnectionProvider(dataSource));
        transactions = new SpringTransactionManager(transactionManager);
        JdbcEventStorageEngine engine = JdbcEventStorageEngine.builder()
                .connectionProvider(connections)
                .transactionManager(transactions)
                .eventSerializer(serializer)
                .snapshotSerializer(serializer)
                .batchSize(1000)
                .build();
        boolean postgres = isPostgres(dataSource);
        engine.createSchema(postgres ? PostgresEventTableFactory.INSTANCE : MySqlEventTableFactory.INSTANCE);
        tokens = JdbcTokenStore.builder()
                .connectionProvider(connections)
                .serializer(serializer)
                .build();
        tokens.createSchema(postgres ? PostgresTokenTableFactory.INSTANCE : GenericTokenTableFactory.INSTANCE);
        events = EmbeddedEventStore.builder()
                .storageEngine(engine)
                .fetchDelay(25)
                .timeUnit(TimeUnit.MILLISECONDS)
                .build();
    }

    public TrackingEventProcessor startProcessor(String name, Object handlers, int batchSize) {
        return startProcessor(name, handlers, batchSize, 1, SequentialPerAggregatePolicy.instance());
    }

    TrackingEventProcessor startProcessor(
            String name,
            Object handlers,
            int batchSize,
            int segments,
            SequencingPolicy<? super EventMessage<?>> order) {
        TrackingEventProcessor processor = TrackingEventProcessor.builder()
                .name(name)
                .eventHandlerInvoker(SimpleEventHandlerInvoker.builder()
                        .eventHandlers(handlers)
                        .sequencingPolicy(order)
                        .build())
                .messageSource(events)
                .tokenStore(tokens)
                .transactionManager(transactions)
                .trackingEventProcessorConfiguration(TrackingEventProcessorConfiguration.forParallelProcessing(segments)
                        .andInitialSegmentsCount(segments)
                        .andBatchSize(batchSize)
                        .andInitialTrackingToken(StreamableMessageSource::createTailToken))
                .build();
        processors.add(processor);
        processor.start();
        return processor;
    }

    @Override
    public void close() {
        processors.stream().map(TrackingEventProcessor::shutdownAsync).toList().forEach(CompletableFuture::join);
        events.shutDown();
    }

    private static boolean isPostgres(DataSource dataSource) {
        try (Connection connection = dataSource.getConnection()) {
            return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
