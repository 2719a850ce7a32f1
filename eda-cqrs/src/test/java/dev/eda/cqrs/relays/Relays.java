package dev.eda.cqrs.relays;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.EdaCommand;
import dev.eda.cqrs.EventSourcingHandler;
import java.util.List;

/** An aggregate whose handler sends commands. */
public final class Relays {

    @EdaCommand("relay.install")
    public record Install(@EventKey String id) {}

    @EdaCommand("relay.pass")
    public record Pass(@EventKey String id, List<String> onward) {}

    @EdaEvent(type = "relay.clicked")
    public record Clicked() {}

    @Aggregate(type = "relay")
    public record Relay() {

        @CommandHandler(creates = true)
        static Clicked handle(Install command) {
            return new Clicked();
        }

        @CommandHandler
        Clicked handle(Pass command, CommandGateway commands) {
            List<String> onward = command.onward();
            if (!onward.isEmpty()) {
                commands.send(new Pass(onward.get(0), onward.subList(1, onward.size())));
            }
            return new Clicked();
        }

        @EventSourcingHandler
        static Relay on(Clicked event) {
            return new Relay();
        }
    }

    private Relays() {}
}
