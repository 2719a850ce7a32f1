package dev.eda.simulation;

import dev.eda.store.LeaseStore;
import dev.eda.store.Storage;
import dev.eda.testbed.DatabaseServer;
import dev.eda.workers.Workers;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Nested;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

class StoreContractTests {

    @EnableAutoConfiguration
    static class Application {}

    @Nested
    class InMemory extends StoreContract {
        @Override
        void withStores(Consumer<Stores> test) {
            World world = new World(1);
            Stores stores = new Stores(
                    world.storage,
                    new TransactionTemplate(world.database.newTransactionManager(Runnable::run)),
                    () -> world.scheduler.sleep(LeaseStore.DURATION));
            Assertions.assertDoesNotThrow(() -> world.run(same -> test.accept(stores)));
        }
    }

    @Nested
    class OnH2 extends StoreContract {
        @Override
        void withStores(Consumer<Stores> test) {
            on("jdbc:h2:mem:" + UUID.randomUUID(), test);
        }
    }

    @Nested
    class OnPostgres extends StoreContract {
        @Override
        void withStores(Consumer<Stores> test) {
            on(DatabaseServer.postgres().newDatabase(), test);
        }
    }

    @Nested
    class OnMariadb extends StoreContract {
        @Override
        void withStores(Consumer<Stores> test) {
            on(DatabaseServer.mariadb().newDatabase(), test);
        }
    }

    /** The application itself runs in memory, so that nothing else touches the tables. */
    private static void on(String url, Consumer<StoreContract.Stores> test) {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "spring.datasource.url=" + url,
                        "spring.datasource.hikari.minimum-idle=1",
                        "eda.provider=memory",
                        "logging.level.root=off")
                .run()) {
            test.accept(new StoreContract.Stores(
                    context.getBean(Storage.Factory.class).open("eda", "shop", context.getBean(Workers.class)),
                    context.getBean(TransactionTemplate.class),
                    () -> context.getBean(JdbcTemplate.class).update("update eda_relay set expires_at = 1")));
        }
    }
}
