package dev.eda.cqrs.visits;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EventSourcingHandler;
import java.time.OffsetDateTime;

/** An aggregate whose events have what JSON easily loses. */
public final class Visits {

    public static final OffsetDateTime TOKYO = OffsetDateTime.parse("2027-03-01T00:30+09:00");

    private Visits() {}

    public sealed interface Payment {}

    public record Card(String number) implements Payment {}

    @EdaCommand("visit.book")
    public record Book(@EventKey String id, Payment payment) {}

    @EdaCommand("visit.show")
    public record Show(@EventKey String id) {}

    @EdaCommand("visit.annotate")
    public record Annotate(@EventKey String id) {}

    @EdaEvent(type = "visit.booked")
    public record Booked(
            OffsetDateTime at, Payment payment, @JsonIgnore String note) {}

    @EdaEvent(type = "visit.shown")
    public record Shown(String state) {}

    @EdaEvent(type = "visit.annotated")
    public record Annotated(Object detail) {}

    @Aggregate(type = "visit")
    public record Visit(OffsetDateTime at, Payment payment, String note) {

        @CommandHandler(creates = true)
        static Booked handle(Book command) {
            return new Booked(TOKYO, command.payment(), "not stored");
        }

        @CommandHandler
        Shown handle(Show command) {
            return new Shown(toString());
        }

        @CommandHandler
        Annotated handle(Annotate command) {
            return new Annotated(5L);
        }

        @EventSourcingHandler
        static Visit on(Booked event) {
            return new Visit(event.at(), event.payment(), event.note());
        }
    }
}
