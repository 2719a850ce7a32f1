package dev.eda.brokers;

import dev.eda.brokers.Site.App;
import dev.eda.testbed.BrokerServer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the scenarios have to work with. */
interface BrokerScenarios {

    Site site();

    BrokerServer server();

    /** One that the test may kill. */
    BrokerServer privateServer();

    /** A client of the shared server, which is closed after the test. */
    PlainClient plain();

    default App start(Class<?> listener, String... properties) {
        return site().start(server(), List.of(listener), properties);
    }

    default App startPublisher(String... properties) {
        return site().start(
                        server(),
                        List.of(),
                        Stream.concat(Stream.of("spring.application.name=publisher"), Stream.of(properties))
                                .toArray(String[]::new));
    }

    static List<Integer> upTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }
}
