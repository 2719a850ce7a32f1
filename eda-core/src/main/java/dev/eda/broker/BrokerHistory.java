package dev.eda.broker;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import dev.eda.spi.Received;
import dev.eda.spi.broker.Archive;
import dev.eda.spi.broker.InboundMessage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns destinations into topics, and what an archive has into messages. */
record BrokerHistory(Archive archive, Topics topics, InboundWire wire) implements History {

    @Override
    public Keeping keeping(String destination) {
        if (topics.settingsOf(destination).foreign() == null && !BrokerNames.isDestination(destination)) {
            return Keeping.FOR_A_WHILE;
        }
        return topics.existing(topics.describe(destination))
                .map(archive::keeping)
                .orElse(Keeping.FOR_A_WHILE);
    }

    @Override
    public Map<Partition, Span> spans(Set<String> destinations) {
        Map<Partition, Span> spans = new HashMap<>();
        destinations.forEach(destination -> spans.putAll(archive.spans(topics.ready(destination))));
        return spans;
    }

    @Override
    public Tail<Received> open(Set<String> destinations, Map<Partition, Long> positions) {
        Tail<InboundMessage> tail =
                archive.open(destinations.stream().map(topics::ready).toList(), positions);
        return new Tail<>() {
            @Override
            public List<Received> poll(Duration wait) {
                return tail.poll(wait).stream().map(wire::read).toList();
            }

            @Override
            public Map<Partition, Long> positions() {
                return tail.positions();
            }

            @Override
            public void close() {
                tail.close();
            }
        };
    }

    @Override
    public boolean mayRepeat() {
        return true;
    }
}
