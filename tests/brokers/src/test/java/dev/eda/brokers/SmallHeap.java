package dev.eda.brokers;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;

/** An application for a JVM of its own, which prints how many events it has handled. */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
public class SmallHeap {

    private final AtomicInteger handled = new AtomicInteger();

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(SmallHeap.class).run(arguments);
    }

    @EdaListener(value = "*", destinations = "large")
    void on(EventEnvelope event) {
        System.out.println("Handled " + handled.incrementAndGet() + " events");
    }
}
