package dev.eda.samples.shop;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Places a few orders a second for half an hour, so that the console has something to show. */
@Component
@EnableScheduling
@ConditionalOnBooleanProperty("shop.demo")
class DemoTraffic {

    private static final List<String> SKUS = List.of("coffee", "coffee", "coffee", "tea", "tea", "grinder");

    private final Orders orders;
    private final Instant end = Instant.now().plus(Duration.ofMinutes(30));

    DemoTraffic(Orders orders) {
        this.orders = orders;
    }

    /** In waves of a minute. One customer in fifty has an address that the mail server refuses. */
    @Scheduled(fixedRate = 100)
    void order() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        double demand = 0.6 + 0.4 * Math.sin(System.currentTimeMillis() * 2 * Math.PI / 60_000);
        if (Instant.now().isBefore(end) && random.nextDouble() < demand) {
            orders.place(
                    SKUS.get(random.nextInt(SKUS.size())),
                    random.nextInt(1, 4),
                    random.nextInt(50) == 0 ? "customer@example.invalid" : "customer@example.com");
        }
    }
}
