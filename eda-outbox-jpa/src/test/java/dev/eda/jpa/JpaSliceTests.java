package dev.eda.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.test.PublishedEvents;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest(properties = "spring.application.name=bank")
class JpaSliceTests {

    @Test
    void recordsAnAggregatesEventsInATestThatNeverCommits(
            @Autowired Accounts accounts, @Autowired PublishedEvents events) {
        accounts.save(new Account("a").deposit(5));

        assertThat(events).hasTypes("account.changed").contains(new Account.Changed("a", 5));
    }
}
