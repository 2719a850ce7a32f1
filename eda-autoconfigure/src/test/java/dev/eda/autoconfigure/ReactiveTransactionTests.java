package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaListener;
import dev.eda.EventPublishException;
import io.r2dbc.h2.H2ConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import org.springframework.context.annotation.Bean;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class ReactiveTransactionTests extends BusTestSupport {

    private DatabaseClient database;
    private TransactionalOperator operator;
    private Service service;

    @EnableTransactionManagement(proxyTargetClass = true)
    static class WithR2dbc {

        @Bean
        ConnectionFactory connections() {
            return H2ConnectionFactory.inMemory(UUID.randomUUID().toString());
        }

        @Bean
        ReactiveTransactionManager transactionManager(ConnectionFactory connections) {
            return new R2dbcTransactionManager(connections);
        }
    }

    static class Service {

        @Transactional
        Flux<?> inTransaction(Supplier<Publisher<?>> work) {
            return Flux.from(work.get());
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        Mono<?> outside(Mono<?> work) {
            return work;
        }
    }

    static class Listener extends Recording {

        @EdaListener("*")
        void on() {
            saw("event");
        }
    }

    @BeforeEach
    void startApplication() {
        start(WithR2dbc.class, Service.class, Listener.class);
        database = DatabaseClient.create(context.getBean(ConnectionFactory.class));
        operator = TransactionalOperator.create(context.getBean(ReactiveTransactionManager.class));
        service = context.getBean(Service.class);
        database.sql("create table orders (id integer)").then().block();
    }

    private List<Supplier<Publisher<?>>> waysToPublish() {
        return List.of(
                this::publishing,
                () -> {
                    publish("t");
                    return insert();
                },
                () -> insert().doOnNext(rows -> publish("t")),
                () -> insert().doOnSuccess(rows -> publish("t")),
                () -> insert().then(publishing()),
                () -> insert().publishOn(Schedulers.parallel()).doOnNext(rows -> publish("t")),
                () -> insert().delayElement(Duration.ofMillis(1)).flatMap(rows -> publishing()),
                () -> insert().then(publishing().subscribeOn(Schedulers.boundedElastic())),
                () -> insert().then(Mono.defer(this::publishing).subscribeOn(Schedulers.boundedElastic())),
                () -> Mono.fromFuture(() -> CompletableFuture.supplyAsync(() -> 1))
                        .doOnNext(n -> publish("t")),
                () -> Flux.range(0, 1)
                        .doOnNext(n -> publish("t"))
                        .publishOn(Schedulers.parallel())
                        .flatMap(n -> insert()),
                () -> Flux.range(0, 1).parallel(2).runOn(Schedulers.parallel()).doOnNext(n -> publish("t")));
    }

    @Test
    void refusesToPublishAnywhereInAReactiveTransaction() {
        waysToPublish().stream()
                .flatMap(way -> Stream.of(service.inTransaction(way), operator.execute(status -> way.get())))
                .forEach(transaction -> assertThatThrownBy(transaction::blockLast)
                        .isInstanceOf(EventPublishException.class)
                        .hasMessageContaining("reactive transaction"));

        assertThat(seen.all).isEmpty();
        assertThat(database.sql("select id from orders").fetch().first().block())
                .isNull();
    }

    @Test
    void publishesInEveryWayOutsideATransactionWhileAnotherIsOpen() {
        Sinks.Empty<Void> end = Sinks.empty();
        CompletableFuture<Void> open =
                insert().then(end.asMono()).as(operator::transactional).toFuture();

        waysToPublish().forEach(way -> Flux.from(way.get()).blockLast());

        assertThat(open).isNotDone();
        end.tryEmitEmpty().orThrow();
        open.join();
        awaitSeen(waysToPublish().stream().map(way -> "event").toArray());
    }

    @Test
    void publishesAfterTheCommitAndWhereTheTransactionIsSuspended() {
        insert().as(operator::transactional).doOnNext(rows -> publish("t")).block();
        service.inTransaction(this::insert)
                .then(publishing().subscribeOn(Schedulers.boundedElastic()))
                .block();
        service.inTransaction(() -> service.outside(publishing())).blockLast();
        TransactionSynchronizationManager.forCurrentTransaction()
                .doOnNext(transaction -> transaction.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public Mono<Void> afterCompletion(int status) {
                        return publishing();
                    }
                }))
                .as(operator::transactional)
                .block();

        awaitSeen("event", "event", "event", "event");
    }

    @Test
    void publishesInAnotherPipelineThatATransactionWakes() {
        Sinks.One<Long> signal = Sinks.one();
        CompletableFuture<Long> other =
                signal.asMono().hide().doOnNext(rows -> publish("t")).toFuture();

        insert().doOnNext(rows -> signal.tryEmitValue(rows).orThrow())
                .as(operator::transactional)
                .block();

        assertThat(other).isCompletedWithValue(1L);
        awaitSeen("event");
    }

    private Mono<Long> insert() {
        return database.sql("insert into orders values (1)").fetch().rowsUpdated();
    }

    private Mono<Void> publishing() {
        return Mono.fromRunnable(() -> publish("t"));
    }
}
