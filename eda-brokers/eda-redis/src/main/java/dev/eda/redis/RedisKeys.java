package dev.eda.redis;

import dev.eda.transport.Topic;
import java.util.List;
import java.util.stream.IntStream;

/** The names of a namespace's keys. No namespace has a dot or a colon, and no destination or group a colon. */
record RedisKeys(String namespace) {

    String stream(Topic topic, int number) {
        return topic.isForeign() ? topic.name() : topic.name() + ":" + number;
    }

    List<String> streams(Topic topic) {
        return topic.isForeign() ? List.of(topic.name()) : streams(topic.destination(), topic.partitions());
    }

    List<String> streams(String destination, int partitions) {
        return IntStream.range(0, partitions)
                .mapToObj(number -> namespace + "." + destination + ":" + number)
                .toList();
    }

    /** A hash from each destination to its number of partitions. */
    String destinations() {
        return namespace + ":destinations";
    }

    /** A hash from a destination to its retention in milliseconds, where one is set. */
    String retention() {
        return namespace + ":retention";
    }

    /** A hash with what {@code spans.lua} and {@code compact.lua} remember of each stream. */
    String history() {
        return namespace + ":history";
    }

    /** A sorted set with the last entry of each slot in a compacted stream. */
    String slots(String stream) {
        return namespace + ":slots:" + stream;
    }

    String owner(String group, Topic topic, int number) {
        return namespace + ":owner:" + group + ":" + topic.destination() + ":" + number;
    }

    String members(String group, Topic topic) {
        return namespace + ":members:" + group + ":" + topic.destination();
    }

    String consumerGroup(String group) {
        return namespace + "." + group;
    }
}
