package dev.eda.jdbc;

import dev.eda.EventEnvelope;
import dev.eda.test.conformance.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Starts applications with beans of a test's choosing, and closes them after the test. */
final class Apps implements AfterEachCallback {

    @EnableAutoConfiguration
    static class Base {}

    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

    /** Listener beans can take the queue as a constructor argument, and write what they hear to it. */
    ConfigurableApplicationContext start(String url, Queue<String> heard, List<Class<?>> beans, String... properties) {
        return startSharing(url, new Heard(heard), beans, properties);
    }

    /** The beans can take the shared object as a constructor argument. */
    ConfigurableApplicationContext startSharing(String url, Object shared, List<Class<?>> beans, String... properties) {
        return keep(new SpringApplicationBuilder(Base.class)
                .sources(beans.toArray(Class<?>[]::new))
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(new HashMap<String, Object>(Databases.properties(url)))
                .properties("spring.application.name=app", "eda.retries=0")
                .initializers(context -> context.getBeanFactory().registerSingleton("shared", shared))
                .run(Arrays.stream(properties).map(property -> "--" + property).toArray(String[]::new)));
    }

    ConfigurableApplicationContext start(String url, String... properties) {
        return start(url, new ConcurrentLinkedQueue<>(), List.of(), properties);
    }

    Rig rig(Databases database) {
        return rig(database.create());
    }

    Rig rig(String url) {
        return keep(new Rig(Databases.properties(url)));
    }

    <T extends AutoCloseable> T keep(T resource) {
        started.push(resource);
        return resource;
    }

    /** Has this thread's next commit stop between writing its events and committing them. */
    static void beforeTheCommitItself(Rig rig, Runnable action) {
        Thread thread = Thread.currentThread();
        AtomicBoolean done = new AtomicBoolean();
        ConfigurableTransactionManager manager = rig.context().getBean(ConfigurableTransactionManager.class);
        List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
        listeners.add(new TransactionExecutionListener() {
            @Override
            public void beforeCommit(TransactionExecution transaction) {
                if (Thread.currentThread().equals(thread) && !done.getAndSet(true)) {
                    action.run();
                }
            }
        });
        manager.setTransactionExecutionListeners(listeners);
    }

    static JdbcTemplate jdbc(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }

    static int count(JdbcTemplate jdbc, String from) {
        return jdbc.queryForObject("select count(*) from " + from, Integer.class);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    record Heard(Queue<String> lines) {

        void add(String listener, EventEnvelope event) {
            lines.add(listener + " " + event.payload().get("n"));
        }
    }
}
