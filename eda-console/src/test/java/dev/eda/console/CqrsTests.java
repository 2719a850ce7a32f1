package dev.eda.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.bank.Bank;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.QueryGateway;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Aggregates, sagas and projectors, over HTTP and in a browser. */
class CqrsTests {

    @RegisterExtension
    final Shops shops = new Shops();

    private Shops.Shop start(String... properties) {
        Shops.Shop shop = shops.start(List.of(Bank.class, Bank.Accounts.class), properties);
        shop.bean(CommandGateway.class).sendAndWait(new Bank.Open("<b>ann/1", 4711));
        shop.bus().awaitIdle();
        return shop;
    }

    @Test
    void handlersJoinTheFlowAndTheCatalogAndNoValueShows() {
        Shops.Shop shop = start();

        shop.sampled(() -> {
            shop.bean(QueryGateway.class).query(new Bank.Count(), Integer.class);
            assertThat(shop.get("/flow")
                            .json()
                            .get("nodes")
                            .valueStream()
                            .filter(node -> node.get("millis").asDouble() > 0)
                            .map(node -> node.get("name").asString()))
                    .contains("query:account.count");
        });
        assertThat(shop.get("/catalog")
                        .json()
                        .valueStream()
                        .map(type -> type.get("type").asString()
                                + type.at("/publishers").findValuesAsString("name")
                                + type.at("/listeners").findValuesAsString("name")))
                .contains(
                        "account.open[shop][command:account.open]",
                        "account.opened[command:account.open][saga:welcome, counter]");
        assertThat(shop.get("/cqrs/sagas?type=welcome").text())
                .contains("reminder")
                .doesNotContain("ann/1", ":4711");
        assertThat(Stream.of("aggregates?type=account", "state?type=account&id=a", "stream?type=account&id=a")
                        .map(path -> shop.get("/cqrs/" + path).status()))
                .containsOnly(400);
        assertThat(shop.post("/cqrs/reset", "{'projector':'accounts'}").status())
                .isEqualTo(405);
    }

    @Test
    void theConsoleShowsAStreamAndASagaAndRebuildsAProjector() {
        Shops.Shop shop = start(Shops.VALUES, Shops.WRITABLE);
        try (Browser browser = new Browser()) {
            browser.driver.get(shop.url("/actuator/eda/console#aggregates"));
            browser.click("<b>ann/1");
            browser.sees("\"balance\": 4711", "account.opened");

            browser.click("Sagas");
            browser.sees("id <b>ann/1", "reminder in 3 d");

            browser.click("Projectors");
            browser.sees("caught up");
            browser.click("Rebuild");
            browser.click("Reset");
            Shops.soon().until(() -> shop.bean(Bank.Accounts.class).resets.get() == 2);
            browser.sees("caught up");
            assertThat(browser.errors()).isEmpty();
        }
        shop.bus().awaitIdle();
        assertThat(shop.bean(QueryGateway.class).query(new Bank.Count(), Integer.class))
                .contains(1);
    }
}
