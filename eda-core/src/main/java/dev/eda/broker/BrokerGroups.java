package dev.eda.broker;

import dev.eda.spi.GroupControl;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.Topic;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** Operations on a group, over all the topics that it may have a place in. */
record BrokerGroups(Broker broker, Topics topics, ProviderContext context, Function<String, List<Topic>> joinedBy)
        implements GroupControl {

    @Override
    public boolean isReading(String group) {
        return broker.isReading(withOwnTopic(group), group);
    }

    /** The group's own topic stays where it is, or every replay that there has been would run again. */
    @Override
    public void moveTo(String group, Instant time) {
        broker.moveTo(destinations().toList(), group, time);
    }

    @Override
    public void retire(String group) {
        // This comes first, so that no destination gives the group a place after they have been listed.
        if (broker instanceof NamespaceSubscriptions namespace) {
            namespace.unsubscribe(group);
        }
        broker.retire(withOwnTopic(group), group);
    }

    @Override
    public OptionalLong lag(String group) {
        List<Topic> joined = joinedBy.apply(group);
        return joined.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(joined.stream()
                        .mapToLong(topic -> broker.unread(topic, group))
                        .sum());
    }

    private List<Topic> withOwnTopic(String group) {
        return Stream.concat(destinations(), topics.existing(topics.replaysOf(group)).stream())
                .toList();
    }

    private Stream<Topic> destinations() {
        return Stream.concat(
                        broker.destinations().stream().filter(BrokerNames::isDestination),
                        context.destinations().keySet().stream())
                .distinct()
                .flatMap(name -> topics.existing(topics.describe(name)).stream());
    }
}
