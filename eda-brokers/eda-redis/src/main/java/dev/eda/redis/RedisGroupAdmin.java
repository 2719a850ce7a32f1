package dev.eda.redis;

import dev.eda.transport.GroupAdmin;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import java.time.Instant;
import java.util.List;

/** Operations on a group's consumer groups, of which it has one on each stream that it has joined. */
record RedisGroupAdmin(TopicResolver resolver, Redis redis, RedisKeys keys) implements GroupAdmin {

    /** The set of a group's members expires when the last of them has stopped. */
    @Override
    public boolean isReading(String group) {
        return resolver.allOf(group).stream()
                .anyMatch(topic -> Boolean.TRUE.equals(redis.call(
                        connection -> connection.keyCommands().exists(Redis.bytes(keys.members(group, topic))))));
    }

    @Override
    public void retire(String group) {
        move(resolver.allOf(group), group, "");
    }

    /** The group's topic for replays stays where it is, or every past replay would run again. */
    void moveTo(String group, Instant time) {
        move(
                resolver.all(),
                group,
                time.toEpochMilli() < 1 ? "0" : (time.toEpochMilli() - 1) + "-" + Long.toUnsignedString(-1));
    }

    private void move(List<Topic> topics, String group, String afterId) {
        topics.forEach(topic ->
                redis.run(Redis.Script.MOVE, keys.streams(topic), List.of(keys.consumerGroup(group), afterId)));
    }
}
