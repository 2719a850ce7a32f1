package dev.eda.samples.snippets.members;

import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;

@Component
class Newsletter {

    private final MailingList list;

    Newsletter(MailingList list) {
        this.list = list;
    }

    @TransactionalEventListener
    void enrol(MemberJoined event) {
        list.add(event.email());
    }
}
