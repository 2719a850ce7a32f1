package dev.eda.samples.snippets.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.jpa.EventPublication;
import dev.eda.jpa.EventPublicationRegistry;
import dev.eda.test.TestBus;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest
class MembersApplicationTest {

    @Autowired
    ApplicationEventPublisher events;

    @Autowired
    TransactionTemplate transaction;

    @Autowired
    EventPublicationRegistry registry;

    @Autowired
    MailingList list;

    @Autowired
    TestBus bus;

    @Test
    void aFailedPublicationIsListedAndResubmitted() {
        list.up = false;
        transaction.executeWithoutResult(status -> events.publishEvent(new MemberJoined("member@example.com")));
        bus.advance(Duration.ofHours(1));
        assertThat(registry.findIncomplete())
                .extracting(EventPublication::listenerId)
                .containsExactly("newsletter.enrol");

        list.up = true;
        registry.resubmit(EventPublication::dead);
        bus.awaitIdle();
        assertThat(list.addresses).containsExactly("member@example.com");
    }
}
