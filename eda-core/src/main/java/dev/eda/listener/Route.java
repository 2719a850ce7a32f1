package dev.eda.listener;

import java.util.List;
import java.util.Optional;

/**
 * Where the events of one destination and type go.
 *
 * @param presentType the type, or the type of which it is an alias
 * @param recipients in the order in which they run
 * @param delays whether any of them may make an event wait, for a slot, its rate, its debounce or a full batch
 */
public record Route(String presentType, List<Recipient> recipients, boolean delays) {

    /** The recipient that has or had this id. */
    public Optional<Recipient> recipient(String listenerId) {
        return recipients.stream()
                .filter(recipient -> recipient.listener().isNamed(listenerId))
                .findFirst();
    }
}
