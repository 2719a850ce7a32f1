package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializer;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.CqrsTimeoutException;
import dev.eda.cqrs.StoredEvent;
import dev.eda.cqrs.channel.Channels;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** Sends commands. */
public record Commands(Dispatcher dispatcher, EventSerializer serializer) implements CommandGateway {

    @Override
    public void send(Object command) {
        dispatcher.send(Channels.COMMANDS, command, Map.of(), dispatcher::call, this::publish);
    }

    /** Sends it over the bus even if the handler is here, so that it runs after the commit and in a transaction of its own. */
    public void sendLater(Object command, Map<String, String> headers) {
        dispatcher.send(Channels.COMMANDS, command, headers, this::publish, this::publish);
    }

    private List<?> publish(EventEnvelope command) {
        dispatcher.engine().pipeline().publish(addressed(command, dispatcher.timeout()));
        return List.of();
    }

    /** The command, with the groups that have its handler now. They answer for it even if they lose the handler. */
    private EventEnvelope addressed(EventEnvelope command, Duration wait) {
        return RemovedHandlers.addressedTo(dispatcher.requireHandler(command, wait), command);
    }

    @Override
    public List<StoredEvent> sendAndWait(Object command) {
        return sendAndWait(command, dispatcher.timeout());
    }

    @Override
    public List<StoredEvent> sendAndWait(Object command, Duration timeout) {
        List<?> stored = dispatcher.send(
                Channels.COMMANDS, command, Map.of(), dispatcher::call, envelope -> remote(envelope, timeout));
        return stored.stream().map(StoredEvent.class::cast).toList();
    }

    private List<StoredEvent> remote(EventEnvelope command, Duration timeout) {
        EventEnvelope addressed = addressed(command, timeout);
        Assert.state(
                !TransactionSynchronizationManager.isActualTransactionActive(),
                () -> "The command '" + command.eventType()
                        + "' is another application's, and would leave only when the open transaction commits. Use send, or wait outside the transaction.");
        return Requests.await(dispatcher.requests().command(addressed, timeout))
                .orElseThrow(() -> new CqrsTimeoutException("The command '" + command.eventType()
                        + "' had no answer within " + timeout.toMillis() + " ms. It may still be applied."))
                .resultsOrThrow()
                .stream()
                .map(text -> Reply.decode(text, serializer))
                .toList();
    }
}
