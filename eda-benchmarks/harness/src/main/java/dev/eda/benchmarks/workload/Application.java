package dev.eda.benchmarks.workload;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** A running Spring Boot application around a contender. */
final class Application implements AutoCloseable {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Root {}

    private final Tally tally;
    private final ConfigurableApplicationContext context;

    Application(Contender contender, Setup setup, String url) {
        Tally tally = new Tally(setup.listeners());
        Map<String, Object> properties = new HashMap<>(contender.properties(setup));
        properties.put("spring.application.name", "benchmark");
        properties.put("spring.main.banner-mode", "off");
        properties.put("logging.level.root", "warn");
        properties.put("spring.datasource.url", url);
        properties.put("spring.datasource.hikari.maximum-pool-size", 20);
        if (!setup.jpa()) {
            properties.put(
                    "spring.autoconfigure.exclude",
                    "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration");
        }
        ApplicationContextInitializer<GenericApplicationContext> beans = context -> {
            contender.register(context, setup, tally);
            context.registerBean(Shipments.class, () -> new Shipments(context.getBean(JdbcTemplate.class), tally));
            context.registerBean(
                    Orders.class,
                    () -> new Orders(
                            setup.jpa() ? OrderEntity.writer(context) : jdbcWriter(context),
                            context.getBean(Bus.class)));
        };
        SpringApplication application = new SpringApplication(Root.class);
        application.setDefaultProperties(properties);
        application.addInitializers(beans);
        this.tally = tally;
        this.context = application.run();
    }

    Tally tally() {
        return tally;
    }

    Orders orders() {
        return context.getBean(Orders.class);
    }

    @Override
    public void close() {
        context.close();
    }

    private static Consumer<OrderPlaced> jdbcWriter(BeanFactory beans) {
        JdbcTemplate jdbc = beans.getBean(JdbcTemplate.class);
        return event -> jdbc.update("insert into orders (id, customer) values (?, ?)", event.id(), event.customer());
    }
}
