package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.Job;
import dev.eda.state.store.Indexer;
import dev.eda.state.store.JdbcMessageStores;
import dev.eda.state.store.MessageStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Destinations that no class, listener or property of the erasing application names. */
class ErasureTests {

    private static final EventEnvelope EVENT =
            EventEnvelope.builder("customers", "customer.moved").key("k").build();

    @RegisterExtension
    final Site site = new Site();

    @Test
    void erasesInADestinationThatOnlyAStoreKnows() {
        Site.App app = site.on("h2").publisher();
        MessageStore store = app.bean(JdbcMessageStores.class).open("archive", Indexer.NONE);
        store.append(EVENT);

        assertKnown(app);
        assertThat(store.stream()).isEmpty();
    }

    @Test
    void erasesInADestinationThatOnlyTheBrokerKnows() {
        Site.App other = site.on("redis").publisher().publish(EVENT);
        Site.soon()
                .until(() ->
                        other.jdbc().queryForList("select id from eda_outbox").isEmpty());
        other.close();

        assertKnown(site.on("redis").publisher());
    }

    private static void assertKnown(Site.App app) {
        EdaOperations operations = app.bean(EdaOperations.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> operations.erase("costumers", "k"))
                .withMessageContaining("Did you mean 'customers'?");
        assertThat(operations.erase("customers", "k").completion().join().state())
                .isEqualTo(Job.State.DONE);
    }
}
