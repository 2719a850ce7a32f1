package dev.eda.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.testbed.ChildJvm;
import dev.eda.testbed.DatabaseServer;
import dev.eda.testbed.Ports;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.web.client.RestClientException;
import org.springframework.web.client.RestClientResponseException;

/** Kills the shop while orders flow, starts it again, and then reads only its business tables. */
@DisabledOnOs(OS.WINDOWS)
@Tag("faults")
class ShopCrashTest {

    private static final int CUSTOMERS = 4;
    private static final int ORDERS_BEFORE_THE_KILL = 150;
    private static final int OPENING_STOCK = 100_000;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final int port = Ports.free();
    private final ShopClient shop = new ShopClient(port);
    private final Queue<Long> confirmed = new ConcurrentLinkedQueue<>();

    @Test
    void onAnH2File(@TempDir Path folder) throws Exception {
        Path data = folder.resolve("shop");
        crashAndRecover("--shop.data=" + data);
        assertEveryOrderShippedOnce("jdbc:h2:file:" + data);
    }

    @Test
    void onPostgresql() throws Exception {
        String url = DatabaseServer.postgres().newDatabase();
        crashAndRecover("--spring.profiles.active=postgres", "--shop.database=" + url);
        assertEveryOrderShippedOnce(url);
    }

    private void crashAndRecover(String... settings) throws Exception {
        ExecutorService customers = Executors.newFixedThreadPool(CUSTOMERS);
        try (ChildJvm first = start(settings)) {
            first.awaitOutput("Started ShopApplication");
            List<Future<?>> ordering = Stream.<Future<?>>generate(() -> customers.submit(this::orderUntilTheShopIsGone))
                    .limit(CUSTOMERS)
                    .toList();
            await().atMost(PATIENCE)
                    .until(() -> confirmed.size() >= ORDERS_BEFORE_THE_KILL
                            && shop.statusOf(confirmed.element()).equals("SHIPPED"));
            first.kill();
            for (Future<?> customer : ordering) {
                customer.get();
            }
        } finally {
            customers.shutdownNow();
        }

        try (ChildJvm second = start(settings)) {
            second.awaitOutput("Started ShopApplication");
            // These queue up behind whatever is delivered again, so a duplicate has had its chance when they ship.
            for (int i = 0; i < 50; i++) {
                confirmed.add(shop.place("coffee", 1));
            }
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(250))
                    .untilAsserted(
                            () -> assertThat(shop.get("/orders?status=PLACED").values())
                                    .as("orders that haven't shipped")
                                    .isEmpty());
            second.terminate();
        }
    }

    private ChildJvm start(String... settings) {
        String[] args = Stream.concat(Stream.of(settings), Stream.of("--server.port=" + port))
                .toArray(String[]::new);
        return ChildJvm.start(ShopApplication.class, ChildJvm.quickStart(), args);
    }

    private void orderUntilTheShopIsGone() {
        try {
            while (confirmed.size() < OPENING_STOCK / 2) {
                confirmed.add(shop.place("coffee", 1));
            }
        } catch (RestClientResponseException refused) {
            throw refused;
        } catch (RestClientException gone) {
            // The order in flight may or may not have committed. If it has, it must ship like any other.
        }
    }

    private void assertEveryOrderShippedOnce(String url) {
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        List<Long> committed = sql.queryForList("select id from purchase_order", Long.class);

        assertThat(confirmed).doesNotHaveDuplicates();
        assertThat(committed).as("committed orders").containsAll(confirmed);
        assertThat(sql.queryForList("select order_id from shipment", Long.class))
                .as("shipped orders")
                .containsExactlyInAnyOrderElementsOf(committed);
        assertThat(sql.queryForObject("select available from stock_item where sku = 'coffee'", Integer.class))
                .as("stock")
                .isEqualTo(OPENING_STOCK - committed.size());
    }
}
