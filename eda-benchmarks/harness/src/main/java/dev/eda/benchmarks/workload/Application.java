package dev.eda.benchmarks.workload;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** A running Spring Boot application around a contender. */
public final class Application implements AutoCloseable {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Root {}

    private final Tally tally;
    private final ConfigurableApplicationContext context;

    public Application(Contender contender, Setup setup, @Nullable String url) {
        this(contender, setup, url, new Tally(setup.listeners()));
    }

    /** Without a database's URL, there is no {@code DataSource}, and so no transaction and no business row. */
    public Application(Contender contender, Setup setup, @Nullable String url, Tally tally) {
        Map<String, Object> properties = new HashMap<>(contender.properties(setup));
        properties.put("spring.application.name", "benchmark");
        properties.put("spring.main.banner-mode", "off");
        // Spring Cloud Stream brings a web server, which would take a port.
        properties.putIfAbsent("spring.main.web-application-type", "none");
        properties.put("logging.level.root", "warn");
        List<String> excluded = new ArrayList<>(contender.excluded());
        if (url == null) {
            excluded.add("org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration");
        } else {
            properties.put("spring.datasource.url", url);
            properties.putIfAbsent("spring.datasource.hikari.maximum-pool-size", 20);
        }
        if (setup.jpa()) {
            // A transaction that handles several events then sends their updates together.
            properties.put("spring.jpa.properties.hibernate.jdbc.batch_size", 500);
        } else {
            // The first name is Spring Boot 3's.
            excluded.add("org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration");
            excluded.add("org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration");
        }
        properties.put("spring.autoconfigure.exclude", String.join(",", excluded));
        ApplicationContextInitializer<GenericApplicationContext> beans = context -> {
            contender.register(context, setup, tally);
            if (url == null) {
                // Lazy, since an application that only listens needs no bus.
                context.registerBean(
                        Orders.class,
                        () -> new Orders(event -> {}, context.getBean(Bus.class)),
                        bean -> bean.setLazyInit(true));
                return;
            }
            context.registerBean(
                    Shipments.class,
                    () -> new Shipments(
                            setup.work() == Setup.Work.UPDATE ? OrderEntity.updater(context) : jdbcInserter(context),
                            tally));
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

    public Tally tally() {
        return tally;
    }

    public ApplicationContext context() {
        return context;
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

    private static Shipments.Writer jdbcInserter(BeanFactory beans) {
        JdbcTemplate jdbc = beans.getBean(JdbcTemplate.class);
        return (id, customer) -> jdbc.update("insert into shipments (id, customer) values (?, ?)", id, customer);
    }
}
