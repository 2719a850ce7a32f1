package dev.eda.simulation;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessResourceFailureException;

/** The way to a server. A call takes time, and can fail before or after it has had its effect, or freeze its caller. */
final class Network {

    /** It has no stack trace, which would cost more than the rest of a call. */
    static final class Fault extends DataAccessResourceFailureException {

        Fault(String message) {
            super(message);
        }

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    private final Scheduler scheduler;
    private final Trace trace;
    private final Map<String, Duration> slowCalls = new HashMap<>();
    private double failureRate;
    private double freezeRate;

    Network(Scheduler scheduler, Trace trace) {
        this.scheduler = scheduler;
        this.trace = trace;
    }

    void misbehave(double failureRate, double freezeRate) {
        this.failureRate = failureRate;
        this.freezeRate = freezeRate;
    }

    void slowDown(String call, Duration by) {
        slowCalls.put(call, by);
    }

    <T> T call(String name, Supplier<T> effect) {
        travel(name);
        T result = effect.get();
        travel(name + "'s answer");
        return result;
    }

    void run(String name, Runnable effect) {
        call(name, () -> {
            effect.run();
            return true;
        });
    }

    /** Puts a store behind this network, except for the methods that the kernel calls while it holds a monitor. */
    <T> T remote(Class<T> port, T store, String... except) {
        Set<String> direct = Set.of(except);
        return port.cast(Proxy.newProxyInstance(
                port.getClassLoader(), new Class<?>[] {port}, (proxy, method, arguments) -> {
                    boolean travels = !direct.contains(method.getName());
                    if (travels) {
                        travel(method.getName());
                    }
                    Object result;
                    try {
                        result = method.invoke(store, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    if (travels) {
                        travel(method.getName() + "'s answer");
                    }
                    return result;
                }));
    }

    private void travel(String what) {
        if (scheduler.isOver()) {
            throw new Fault("The simulation is over");
        }
        double luck = scheduler.random.nextDouble();
        if (luck < freezeRate) {
            trace.add("freezes at " + what);
            // Most freezes outlast a lease.
            scheduler.currentProcess().frozenUntil = scheduler.now()
                    + Duration.ofSeconds(3 + scheduler.random.nextInt(14)).toNanos();
        }
        Duration slowness = slowCalls.getOrDefault(what, Duration.ZERO);
        // Giving way is what a simulation costs, so it happens only on some calls, and more often under faults.
        if (luck < freezeRate || !slowness.isZero() || scheduler.random.nextInt(failureRate > 0 ? 4 : 16) == 0) {
            scheduler.sleep(slowness.plusNanos(scheduler.random.nextInt(5_000_000)));
        }
        if (scheduler.isOver() || luck > 1 - failureRate) {
            trace.add("fails at " + what);
            throw new Fault("Lost: " + what);
        }
    }
}
