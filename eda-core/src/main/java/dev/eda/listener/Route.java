package dev.eda.listener;

import java.util.List;
import java.util.Optional;

/**
 * Where the events of one destination and type go.
 *
 * @param presentType the type, or the type of which it is an alias
 * @param recipients in the order in which they run
 * @param batch whether any of them takes batches
 */
public record Route(String presentType, List<Recipient> recipients, boolean batch) {

    /** The recipient that has or had this id. */
    public Optional<Recipient> recipient(String listenerId) {
        return recipients.stream()
                .filter(recipient -> recipient.listener().isNamed(listenerId))
                .findFirst();
    }
}
