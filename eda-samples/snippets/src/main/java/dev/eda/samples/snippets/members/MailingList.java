package dev.eda.samples.snippets.members;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Stands in for a service that can be down. */
@Component
class MailingList {

    final Set<String> addresses = ConcurrentHashMap.newKeySet();
    volatile boolean up = true;

    void add(String email) {
        Assert.state(up, "The mailing list is down");
        addresses.add(email);
    }
}
