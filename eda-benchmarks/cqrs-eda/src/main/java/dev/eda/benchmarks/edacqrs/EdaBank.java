package dev.eda.benchmarks.edacqrs;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Bank;
import dev.eda.benchmarks.workload.BankWorkloads;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Rounds;
import dev.eda.benchmarks.workload.Server;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.benchmarks.workload.Worker;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EventSourcingHandler;
import dev.eda.cqrs.Projector;
import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.ResetHandler;
import dev.eda.cqrs.aggregate.Repository;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.store.Events;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** EDA at its defaults, where each event is also published to the log. */
public final class EdaBank implements Bank {

    @EnableAutoConfiguration
    static class Root {}

    @EdaCommand("account.open")
    record Open(@EventKey String id) {}

    @EdaCommand("account.deposit")
    record Deposit(@EventKey String id, int events) {}

    @EdaEvent(type = "account.opened")
    record Opened(@EventKey String id) {}

    @EdaEvent(type = "account.deposited")
    record Deposited(@EventKey String id, long amount) {}

    @Aggregate(type = "account")
    record Account(long balance) {

        @CommandHandler(creates = true)
        static Opened handle(Open command) {
            return new Opened(command.id());
        }

        @CommandHandler
        List<Deposited> handle(Deposit command) {
            return Collections.nCopies(command.events(), new Deposited(command.id(), 1));
        }

        @EventSourcingHandler
        static Account on(Opened event) {
            return new Account(0);
        }

        @EventSourcingHandler
        Account on(Deposited event) {
            return new Account(balance + event.amount());
        }
    }

    @Projector(name = "sum")
    static class Sum {
        final AtomicLong sum = new AtomicLong();

        @ResetHandler
        void reset() {
            sum.set(0);
        }

        @EdaListener
        void on(Deposited event) {
            sum.addAndGet(event.amount());
        }
    }

    private final String url;
    private final ConfigurableApplicationContext context;
    private final CommandGateway commands;
    private @Nullable ConfigurableApplicationContext projecting;

    EdaBank(String url) {
        this.url = url;
        this.context = application(url, "bank", Root.class).run();
        this.commands = context.getBean(CommandGateway.class);
    }

    static SpringApplicationBuilder application(String url, String name, Class<?>... sources) {
        return new SpringApplicationBuilder(sources)
                .properties(
                        "spring.application.name=" + name,
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "eda.provider=database",
                        "spring.datasource.hikari.maximum-pool-size=20")
                .properties(Map.of("spring.datasource.url", url));
    }

    @Override
    public void open(String account) {
        commands.sendAndWait(new Open(account));
    }

    @Override
    public void deposit(String account, int events) {
        commands.sendAndWait(new Deposit(account, events));
    }

    /** The first call, which only warms up, starts an instance that has the projector. */
    @Override
    public void project(long sum) {
        if (projecting == null) {
            projecting = application(url, "bank", Root.class, Sum.class).run();
        }
        Projectors projectors = projecting.getBean(Projectors.class);
        projectors.reset("sum");
        projectors.awaitCaughtUp("sum", Duration.ofMinutes(10));
        Assert.state(projecting.getBean(Sum.class).sum.get() == sum, "The projection is wrong");
    }

    @Override
    public void close() {
        Stream.ofNullable(projecting).forEach(ConfigurableApplicationContext::close);
        context.close();
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        Options options = new Options(arguments);
        boolean passed = new BankWorkloads(EdaBank::new, options).run();
        if (options.choices("workloads", BankWorkloads.Kind.class).contains(BankWorkloads.Kind.LOAD)) {
            passed &= Worker.attempt("Loading", () -> load(Timing.of(options)));
        }
        System.exit(passed ? 0 : 1);
    }

    /** Each stream ends half-way between two snapshots, and each load is by a repository that has nothing cached. */
    private static boolean load(Timing timing) {
        try (Database database = new Database(Server.POSTGRES);
                EdaBank bank = new EdaBank(database.url())) {
            Repository repository = new Repository(
                    new AggregateModel(Account.class, parameter -> bank.context.getBean(parameter.getParameterType())),
                    bank.context.getBean(Events.class),
                    JsonMapper.shared());
            String beside = "";
            for (int events : List.of(1_000, timing.backlog() / 10)) {
                String account = "of-" + events;
                bank.open(account);
                IntStream.range(0, events / 100).forEach(n -> bank.deposit(account, 100));
                bank.deposit(account, 50);
                String label = "Loading an aggregate of %,d events, µs".formatted(events);
                new Rounds(timing.rounds())
                        .measure(
                                label,
                                beside,
                                () -> Rounds.millis(() -> IntStream.range(0, 5_000)
                                                .forEach(n -> Assert.state(
                                                        repository.show(account).isPresent(), "It is missing")))
                                        / 5);
                beside = label;
            }
        }
        return true;
    }
}
