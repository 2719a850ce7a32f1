package dev.eda.jpa;

import dev.eda.EdaListener;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The tests' application. Its listener keeps what it hears. */
@SpringBootConfiguration
@EnableAutoConfiguration
class Bank {

    final Queue<Object> heard = new ConcurrentLinkedQueue<>();

    @EdaListener
    void changed(Account.Changed event) {
        heard.add(event);
    }

    @EdaListener
    void flushed(Account.Flushed event) {
        heard.add(event);
    }

    static ConfigurableApplicationContext start(String url, List<Class<?>> more, String... properties) {
        return new SpringApplicationBuilder(Bank.class)
                .sources(more.toArray(Class<?>[]::new))
                .registerShutdownHook(false)
                .properties(
                        "spring.application.name=bank",
                        "spring.datasource.url=" + url,
                        "spring.jpa.hibernate.ddl-auto=update")
                .properties(properties)
                .run();
    }
}
