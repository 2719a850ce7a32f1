package dev.eda.benchmarks.edacqrs;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.benchmarks.edacqrs.caller.Caller;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Rounds;
import dev.eda.benchmarks.workload.Server;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.benchmarks.workload.Worker;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.EdaQuery;
import dev.eda.cqrs.QueryGateway;
import dev.eda.cqrs.QueryHandler;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** One application calls another, a call at a time with a pause between. Both have the one database. */
public final class RemoteCalls {

    @EdaEvent(type = "pinged")
    record Pinged(@EventKey String id) {}

    @EdaQuery("echo")
    record Echo(String text) {}

    static class Answering {
        final Semaphore heard = new Semaphore(0);

        @EdaListener
        void on(Pinged event) {
            heard.release();
        }

        @QueryHandler
        String answer(Echo query) {
            return query.text();
        }
    }

    private RemoteCalls() {}

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        Options options = new Options(arguments);
        System.exit(Worker.attempt("The run", () -> run(options.text("provider", ""), Timing.of(options))) ? 0 : 1);
    }

    private static boolean run(String provider, Timing timing) {
        String setting = "--eda.provider=" + provider;
        try (Database database = new Database(Server.POSTGRES);
                ConfigurableApplicationContext bank = EdaBank.application(
                                database.url(), "bank", EdaBank.Root.class, Answering.class)
                        .run(setting);
                ConfigurableApplicationContext caller = EdaBank.application(database.url(), "caller", Caller.class)
                        .run(setting)) {
            CommandGateway commands = caller.getBean(CommandGateway.class);
            commands.sendAndWait(new EdaBank.Open("a"));
            Map<String, Runnable> calls = new LinkedHashMap<>();
            calls.put("one hop", () -> {
                caller.getBean(EventPublisher.class).publish(new Pinged("a"));
                bank.getBean(Answering.class).heard.acquireUninterruptibly();
            });
            calls.put("a remote command", () -> commands.sendAndWait(new EdaBank.Deposit("a", 1)));
            calls.put(
                    "a remote query",
                    () -> Assert.state(
                            caller.getBean(QueryGateway.class)
                                    .query(new Echo("a"), String.class)
                                    .isPresent(),
                            "No answer"));
            for (long end = System.nanoTime() + timing.warmUp().toNanos() / 2; System.nanoTime() - end < 0; ) {
                calls.values().forEach(Runnable::run);
            }
            String hop = provider + ": one hop, median, ms";
            calls.forEach((name, call) -> {
                String label = provider + ": " + name + ", median, ms";
                new Rounds(timing.rounds()).measure(label, label.equals(hop) ? "" : hop, () -> median(call));
            });
        }
        return true;
    }

    private static double median(Runnable call) {
        double[] millis = IntStream.range(0, 101)
                .mapToDouble(n -> {
                    LockSupport.parkNanos(5_000_000);
                    return Rounds.millis(call);
                })
                .sorted()
                .toArray();
        return millis[millis.length / 2];
    }
}
