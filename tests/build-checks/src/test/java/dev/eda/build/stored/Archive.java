package dev.eda.build.stored;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EventSourcingHandler;
import dev.eda.cqrs.Projector;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.SagaHandler;
import dev.eda.state.Journal;
import dev.eda.state.Journals;
import dev.eda.state.StateView;
import dev.eda.state.StateViews;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;

/** An application that stores something of every kind. Its names are those in the dumps, and must stay. */
@EnableAutoConfiguration
class Archive {

    @EdaEvent(type = "noted", destination = "notes")
    record Noted(@EventKey String key, String text) {}

    @EdaCommand("tally.start")
    record Start(@EventKey String id) {}

    @EdaCommand("tally.raise")
    record Raise(@EventKey String id) {}

    @EdaEvent(type = "tally.started", destination = "tallies")
    record Started(@EventKey String id) {}

    @EdaEvent(type = "tally.raised", destination = "tallies")
    record Raised(@EventKey String id, int to) {}

    static final Queue<String> heard = new ConcurrentLinkedQueue<>();
    static volatile boolean failing;

    @Aggregate(type = "tally", snapshotEvery = 2)
    record Tally(int count) {
        @CommandHandler(creates = true)
        static Started handle(Start command) {
            return new Started(command.id());
        }

        @CommandHandler
        Raised handle(Raise command) {
            return new Raised(command.id(), count + 1);
        }

        @EventSourcingHandler
        static Tally on(Started event) {
            heard.add("aggregate loaded from its start");
            return new Tally(0);
        }

        @EventSourcingHandler
        Tally on(Raised event) {
            return new Tally(event.to());
        }
    }

    @Saga(type = "watch")
    record Watch(int raises) {
        @SagaHandler(associatedBy = "id", starts = true)
        static Watch on(Started event) {
            return new Watch(0);
        }

        @SagaHandler(associatedBy = "id")
        Watch on(Raised event) {
            heard.add("saga " + (raises + 1));
            return new Watch(raises + 1);
        }
    }

    @Projector(name = "raises")
    static class Raises {
        @EdaListener
        void on(Raised event) {
            heard.add("projector " + event.to());
        }
    }

    static class Notes {
        @Transactional
        @EdaListener(id = "notes")
        void on(Noted event) {
            Assert.state(!failing || !event.text().equals("dead"), "failing");
            heard.add(event.text());
        }
    }

    @Bean
    StateView<Integer> raised(StateViews views) {
        return views.define("raised", Integer.class)
                .on(Raised.class, (count, event) -> {
                    heard.add("view " + event.to());
                    return count == null ? 1 : count + 1;
                })
                .snapshotEvery(Duration.ofHours(1))
                .build();
    }

    @Bean
    Journal history(Journals journals, StateView<Integer> view) {
        return journals.define("history").of(view).build();
    }

    static ConfigurableApplicationContext start(String url) {
        heard.clear();
        return new SpringApplicationBuilder(Archive.class, Raises.class, Notes.class)
                .web(WebApplicationType.NONE)
                .properties(Map.of(
                        "spring.application.name",
                        "archive",
                        "spring.datasource.url",
                        url,
                        "eda.provider",
                        "database",
                        "eda.retries",
                        0,
                        "eda.destinations.tallies.retention",
                        "forever"))
                .run();
    }
}
