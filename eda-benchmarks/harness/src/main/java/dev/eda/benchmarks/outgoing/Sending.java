package dev.eda.benchmarks.outgoing;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Eight threads commit a row and an event at a time, and stay at most 2,000 webhooks ahead of the reliable customers. */
public final class Sending {
    public static final String ONE_ENDPOINT = "Webhooks a second to one endpoint";
    public static final String NOTE = "n".repeat(200);

    private final Semaphore room = new Semaphore(2_000);
    private final AtomicLong arrived = new AtomicLong();
    private final Customers customers;
    private final Options options;

    public Sending(Options options) throws IOException {
        Jvm.endWithParent();
        this.options = options;
        this.customers = new Customers(() -> {
            arrived.incrementAndGet();
            room.release();
        });
    }

    public Customers customers() {
        return customers;
    }

    public ConfigurableApplicationContext start(Class<?> application, String... properties) {
        return new SpringApplicationBuilder(application)
                .properties(
                        "spring.application.name=sender",
                        "spring.main.web-application-type=none",
                        "spring.datasource.hikari.maximum-pool-size=20",
                        "spring.datasource.url=" + System.getenv(Server.POSTGRES.urlVariable()))
                .properties(properties)
                .run();
    }

    /** The action publishes the event of a number, and returns whether it is for a reliable customer. */
    public void publish(ConfigurableApplicationContext app, LongPredicate action) throws InterruptedException {
        JdbcTemplate sql = app.getBean(JdbcTemplate.class);
        TransactionTemplate transactions = app.getBean(TransactionTemplate.class);
        sql.execute("create table invoice (id bigint primary key)");
        AtomicLong numbers = new AtomicLong();
        for (int i = 0; i < 8; i++) {
            new Thread(() -> {
                        while (true) {
                            room.acquireUninterruptibly();
                            transactions.executeWithoutResult(status -> {
                                long number = numbers.incrementAndGet();
                                sql.update("insert into invoice values (?)", number);
                                if (!action.test(number)) {
                                    room.release();
                                }
                            });
                        }
                    })
                    .start();
        }
        Thread.sleep(options.seconds("warm-up", 25).toMillis());
    }

    /** What arrives at the reliable customers in a second, in each of so many times the usual rounds. */
    public List<Double> rates(int times) throws InterruptedException {
        List<Double> rates = new ArrayList<>();
        for (int i = 0; i < times * options.count("rounds", 3); i++) {
            long before = arrived.get();
            long start = System.nanoTime();
            Thread.sleep(options.seconds("round", 3).toMillis());
            rates.add((double) (arrived.get() - before) * 1e9 / (double) (System.nanoTime() - start));
        }
        return rates;
    }
}
