package dev.eda.cqrs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventSerializationException;
import dev.eda.cqrs.accounts.Accounts;
import dev.eda.cqrs.test.AggregateFixture;
import dev.eda.cqrs.visits.Visits;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is stored or sent still means the same after a restart, a rename or a deploy. */
@SuppressWarnings("SameNameButDifferent") // Each version has its own Taken.
class ChangeTests {

    private static final Package VISITS = Visits.class.getPackage();
    private static final Package ACCOUNTS = Accounts.class.getPackage();
    private static final Visits.Book BOOK = new Visits.Book("v", new Visits.Card("4242"));
    private static final Visits.Visit STORED = new Visits.Visit(Visits.TOKYO, new Visits.Card("4242"), null);

    @RegisterExtension
    final Site site = new Site();

    @Test
    void anAggregateIsTheSameBeforeAndAfterARestart() {
        Site.App first = site.on("h2").start("clinic", VISITS);
        first.run(BOOK);
        assertThat(stateIn(first)).isEqualTo(STORED.toString());
        first.context().close();

        assertThat(stateIn(site.start("clinic", VISITS))).isEqualTo(STORED.toString());
    }

    private static Object stateIn(Site.App app) {
        return app.run(new Visits.Show("v")).get(0).event().payload().get("state");
    }

    @Test
    void anEventThatWouldComeBackChangedIsNeverStored() {
        Site.App app = site.on("h2").start("clinic", VISITS);
        app.run(BOOK);

        assertThatThrownBy(() -> app.run(new Visits.Annotate("v")))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("Annotated.detail");
        assertThat(app.version("visit/v")).isOne();
    }

    @Test
    void theFixtureAppliesWhatWouldBeReadBack() {
        AggregateFixture fixture =
                AggregateFixture.of(Visits.Visit.class).when(BOOK).thenState(STORED);

        assertThatThrownBy(() -> fixture.when(new Visits.Annotate("v"))).hasMessageContaining("Annotated.detail");
    }

    @EdaEvent(type = "note.taken")
    record Taken(String id, String text) {}

    record Old() {
        @EdaListener(id = "notes")
        void on(Taken event) {}
    }

    record New() {
        @EdaEvent(type = "note.taken")
        record Taken(String id, String body) {}

        @EdaListener(id = "notes")
        void on(New.Taken event) {}
    }

    @Test
    void aFieldOfAStoredEventCannotBeRenamedEvenOnceAllIsHandled() {
        Site.App first = site.on("h2").start("notes", Old.class);
        first.bean(EventStore.class).append("note/1", 0, List.of(new Taken("1", "a")));
        first.bus().awaitIdle();
        first.context().close();

        assertThatException()
                .isThrownBy(() -> site.start("notes", New.class))
                .withStackTraceContaining("The event store has such events");
    }

    @EdaQuery("visit.details")
    record Details(boolean exact) {}

    record Detail(Map<String, Object> values) {}

    static class Answers {
        @QueryHandler
        Object answer(Details query) {
            return query.exact() ? STORED : new Detail(Map.of("count", 5L));
        }
    }

    @Test
    void aResultArrivesEqualOrIsRefused() {
        site.on("h2").start("clinic", Answers.class);
        QueryGateway queries = site.start("web").bean(QueryGateway.class);

        assertThat(queries.query(new Details(true), Visits.Visit.class)).contains(STORED);
        assertThatThrownBy(() -> queries.query(new Details(false), Detail.class))
                .isInstanceOf(RemoteHandlerException.class)
                .hasMessageContaining("Detail.values");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void aCommandWhoseHandlerIsRemovedOnItsWayBecomesADeadLetter(String kind) {
        site.on(kind);
        String database = "spring.datasource.url=jdbc:h2:mem:bank-" + System.nanoTime() + ";DB_CLOSE_DELAY=-1;USER=sa";
        String own = kind.equals("h2") ? "eda.retries=0" : database;
        Site.App handler = site.start("bank", ACCOUNTS, own);
        Site.App caller = site.start("web");
        caller.commands().sendAndWait(new Accounts.Open("a", 100), Site.SOON);
        caller.commands().sendAndWait(new Accounts.Withdraw("a", 1), Site.SOON);
        handler.context().close();
        caller.commands().send(new Accounts.Withdraw("a", 2));

        Site.App without = site.start("bank", own);
        Site.soon()
                .untilAsserted(() -> assertThat(deadIn(without))
                        .extracting(DeadLetterEntry::listenerId)
                        .containsExactly("command:account.withdraw"));
        without.context().close();

        Site.App restored = site.start("bank", ACCOUNTS, own);
        restored.bean(DeadLetters.class).replay(DeadLetterFilter.all());
        Site.soon().until(() -> restored.version("account/a") == 3);
    }

    @Test
    void aHandlerThatHasMovedLeavesNoDeadLettersBehind() {
        site.on("h2").start("bank", ACCOUNTS).context().close();
        Site.App former = site.start("bank");
        site.start("accounts", ACCOUNTS, "eda.start=earliest");
        Site.App caller = site.start("web");

        assertThat(caller.run(new Accounts.Open("a", 100))).hasSize(1);

        former.bus().settle();
        assertThat(deadIn(former)).isEmpty();
    }

    @Test
    void aRenamedApplicationsProjectorDoesNotStartAgain() {
        Site.App first = site.on("h2").start("bank", ACCOUNTS, ProjectorTests.Ids.class);
        first.run(new Accounts.Open("a", 1));
        first.bus().awaitIdle();
        first.context().close();

        assertThatException()
                .isThrownBy(() -> site.start("ledger", ProjectorTests.Ids.class))
                .withStackTraceContaining("eda.former-groups=bank");
        Site.App renamed = site.start("ledger", ACCOUNTS, ProjectorTests.Ids.class, "eda.former-groups=bank");
        renamed.run(new Accounts.Open("b", 1));
        renamed.bus().awaitIdle();

        assertThat(renamed.bean(ProjectorTests.Ids.class).seen).containsExactly("b");
    }

    private static List<DeadLetterEntry> deadIn(Site.App app) {
        return app.bean(DeadLetters.class).find(DeadLetterFilter.all());
    }
}
