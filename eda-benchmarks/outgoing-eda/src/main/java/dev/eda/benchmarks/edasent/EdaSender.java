package dev.eda.benchmarks.edasent;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.benchmarks.outgoing.OutgoingSuite.Workload;
import dev.eda.benchmarks.outgoing.Sending;
import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.webhooks.outgoing.WebhookEndpoints;
import dev.eda.webhooks.outgoing.WebhookSettings;
import java.lang.management.ManagementFactory;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** EDA with its default settings. */
@EnableAutoConfiguration
public class EdaSender {
    @EdaEvent(type = "invoice.issued", destination = "invoices")
    public record Issued(@EventKey long id, String note) {}

    public static void main(String[] arguments) throws Exception {
        Options options = new Options(arguments);
        Sending sending = new Sending(options);
        ConfigurableApplicationContext app = sending.start(
                EdaSender.class,
                "eda.provider=database",
                "eda.jdbc.initialize-schema=always",
                "eda.master-key=" + Base64.getEncoder().encodeToString(new byte[32]),
                "eda.webhooks.outgoing.types=invoice.*",
                "eda.webhooks.outgoing.allowed-networks=127.0.0.1");
        switch (Workload.valueOf(options.text("workload", ""))) {
            case HANGING -> hanging(app, sending);
            case BACKLOG -> backlog(app, sending, options.count("backlog", 1_000_000));
            default -> one(app, sending);
        }
        Runtime.getRuntime().halt(0);
    }

    private static void one(ConfigurableApplicationContext app, Sending sending) throws InterruptedException {
        app.getBean(WebhookEndpoints.class)
                .create(WebhookSettings.of(sending.customers().url(true), "*"));
        EventPublisher publisher = app.getBean(EventPublisher.class);
        sending.publish(app, number -> {
            publisher.publish(new Issued(number, Sending.NOTE));
            return true;
        });
        new Figure(Sending.ONE_ENDPOINT, sending.rates(1)).print();
    }

    /** Each of 1,000 tenants has an endpoint, and every tenth begins to hang under load. */
    private static void hanging(ConfigurableApplicationContext app, Sending sending) throws InterruptedException {
        for (int i = 0; i < 1_000; i++) {
            app.getBean(WebhookEndpoints.class)
                    .forTenant("t" + i)
                    .create(WebhookSettings.of(sending.customers().url(i % 10 != 0), "*"));
        }
        EventPublisher publisher = app.getBean(EventPublisher.class);
        sending.publish(app, number -> {
            publisher.publish(EventEnvelope.builder("invoices", "invoice.issued")
                    .tenant("t" + number % 1_000)
                    .payload(new Issued(number, Sending.NOTE))
                    .build());
            return number % 10 != 0;
        });
        String control = "Webhooks a second to 900 of 1,000 endpoints";
        new Figure(control, sending.rates(1)).print();
        sending.customers().hang();
        new Figure("The same while the other 100 hang", control, sending.rates(3)).print();
    }

    /** Each event goes to 100 endpoints that hang. */
    private static void backlog(ConfigurableApplicationContext app, Sending sending, int size)
            throws InterruptedException {
        sending.customers().hang();
        for (int i = 0; i < 100; i++) {
            app.getBean(WebhookEndpoints.class)
                    .create(WebhookSettings.of(sending.customers().url(false), "*"));
        }
        JdbcTemplate sql = app.getBean(JdbcTemplate.class);
        int published = 0;
        for (int waiting : List.of(size / 10, size)) {
            for (; published < waiting / 100; published++) {
                app.getBean(EventPublisher.class).publish(new Issued(published, Sending.NOTE));
            }
            long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(10);
            while (requireNonNull(sql.queryForObject("select count(*) from eda_parked", Long.class)) < waiting * 0.99) {
                Assert.state(System.nanoTime() - deadline < 0, "The deliveries aren't parked");
                Thread.sleep(4_000);
            }
            System.gc();
            new Figure(
                            String.format(Locale.ROOT, "Heap in MB with %,d deliveries waiting", waiting),
                            List.of((double) ManagementFactory.getMemoryMXBean()
                                            .getHeapMemoryUsage()
                                            .getUsed()
                                    / (1 << 20)))
                    .print();
        }
    }
}
