package dev.eda.nats;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.Destination;
import dev.eda.transport.Topic;
import io.nats.client.Message;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.MessageGetRequest;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import io.nats.client.api.StreamState;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Each partition is a stream of its own, so that its sequences have no gaps but lost events. The stream's description
 * has the number of partitions. Thread-safe.
 */
record NatsStreams(NatsClient client, String namespace) {

    static final int NO_MESSAGE = 10037;
    private static final int NAME_IN_USE = 10058;
    static final int NO_STREAM = 10059;

    /**
     * How far a group has read a stream.
     *
     * @param seenMillis when the server stored that message, or a later one of the same stream
     */
    record Position(long sequence, long seenMillis) {}

    /**
     * What a partition holds now.
     *
     * @param id for EDA's own stream, differs from that of an earlier one of the same name
     * @param start the position before its first message
     */
    record Span(String stream, String id, long start, long end, long firstMillis, long lastMillis) {

        Position beginning() {
            return new Position(start, 0);
        }

        /**
         * Whether the stream has been cut back or created anew since. Somebody else's stream has no id to show that, but its first
         * message is then younger than one that was seen after it.
         */
        boolean hasLost(Position position) {
            return position.sequence() > end || (position.sequence() > start && firstMillis > position.seenMillis());
        }

        long countAfter(Position position) {
            return end - (hasLost(position) ? start : Math.max(start, position.sequence()));
        }
    }

    static long millisOf(@Nullable ZonedDateTime time) {
        return time == null ? 0 : time.toInstant().toEpochMilli();
    }

    /** A dot separates a subject's tokens, and a stream's name can't have one. */
    static String token(String name) {
        return name.replace('.', '~');
    }

    String subject(Topic topic, int number) {
        return topic.isForeign() ? topic.name() : namespace + "." + token(topic.destination()) + "." + number;
    }

    static String name(Topic topic, int number) {
        return token(topic.name()) + "~" + number;
    }

    Set<String> destinations() {
        return client.call(jetStream -> jetStream.getStreamNames(namespace + ".*.0")).stream()
                .filter(name -> name.startsWith(namespace + "~") && name.endsWith("~0"))
                .map(name -> name.substring(namespace.length() + 1, name.length() - 2)
                        .replace('~', '.'))
                .collect(Collectors.toSet());
    }

    Optional<StreamInfo> find(String name) {
        return client.attempt(jetStream -> jetStream.getStreamInfo(name), NO_STREAM);
    }

    private Optional<StreamInfo> find(Topic topic, int number) {
        if (!topic.isForeign()) {
            return find(name(topic, number));
        }
        List<StreamInfo> found = client.call(jetStream -> jetStream.getStreams(topic.name()));
        if (found.size() > 1) {
            throw new EdaConfigurationException(
                    "The subject " + topic.name() + " lies in " + found.size()
                            + " streams, and a destination can read only one.",
                    "Give each stream's subjects a destination of their own.");
        }
        return found.stream().findFirst();
    }

    /** Returns the number of partitions, or 0. Whoever creates the first stream decides that number. */
    int prepare(Topic topic, boolean create) {
        int partitions = topic.partitions();
        for (int number = 0; number < partitions; number++) {
            Optional<StreamInfo> found = find(topic, number);
            if (found.isEmpty() && !create) {
                return 0;
            }
            StreamConfiguration stream = (found.isPresent()
                            ? found.get()
                            : create(settingsOf(topic, number, partitions)))
                    .getConfiguration();
            check(topic, stream);
            if (number == 0 && !topic.isForeign()) {
                partitions =
                        Integer.parseInt(requireNonNull(stream.getDescription()).split(" ", 2)[0]);
            }
            if (create && topic.retention() != null) {
                retain(stream, Destination.FOREVER.equals(topic.retention()) ? Duration.ZERO : topic.retention());
            }
        }
        return partitions;
    }

    /** Should an operator limit the stream's size, the publisher is refused and no event is dropped. */
    private StreamConfiguration.Builder settingsOf(Topic topic, int number, int partitions) {
        return StreamConfiguration.builder()
                .name(name(topic, number))
                .subjects(subject(topic, number))
                .description(partitions + " partitions, id " + UUID.randomUUID())
                .discardPolicy(DiscardPolicy.New);
    }

    private static void check(Topic topic, StreamConfiguration stream) {
        if (stream.getRetentionPolicy() != RetentionPolicy.Limits) {
            throw new EdaConfigurationException(
                    "The stream " + stream.getName() + " keeps messages only for durable consumers, and EDA has none.",
                    "Use a stream with the retention policy 'limits'.");
        }
        if (!topic.isForeign()
                && (stream.getStorageType() != StorageType.File
                        || !String.valueOf(stream.getDescription()).matches("[1-9]\\d{0,3} partitions?\\b.*"))) {
            throw new EdaConfigurationException(
                    "The stream " + stream.getName() + " isn't set up for EDA.",
                    "Give it file storage, and a description such as '8 partitions'.");
        }
    }

    /** The window for duplicates, which EDA doesn't use, may not be longer than the age. */
    private void retain(StreamConfiguration stream, Duration age) {
        if (!age.equals(stream.getMaxAge())) {
            client.call(jetStream -> jetStream.updateStream(StreamConfiguration.builder(stream)
                    .maxAge(age)
                    .duplicateWindow(Duration.ZERO)
                    .build()));
        }
    }

    /** By default a stream has one replica, so losing one server would lose its events. */
    StreamInfo create(StreamConfiguration.Builder stream) {
        StreamConfiguration wanted = stream.replicas(
                        client.connection().getServerInfo().getCluster() == null ? 1 : 3)
                .build();
        return client.attempt(jetStream -> jetStream.addStream(wanted), NAME_IN_USE)
                .or(() -> find(wanted.getName()))
                .orElseThrow();
    }

    Span span(Topic topic, int number) {
        StreamInfo info = find(topic, number)
                .orElseThrow(() -> new IllegalStateException("NATS has no stream for " + subject(topic, number)));
        String name = info.getConfiguration().getName();
        StreamState state = info.getStreamState();
        long start = Math.max(0, state.getFirstSequence() - 1);
        String id = topic.isForeign()
                ? name
                : number + " of " + info.getConfiguration().getDescription();
        long end = topic.isForeign() ? Math.max(start, lastOf(name, topic.name())) : state.getLastSequence();
        return new Span(name, id, start, end, millisOf(state.getFirstTime()), millisOf(state.getLastTime()));
    }

    /** The client's own call would fail if it couldn't parse the message's headers. */
    private long lastOf(String stream, String subject) {
        Message answer = client.call(unused -> requireNonNull(
                client.connection()
                        .request(
                                "$JS.API.STREAM.MSG.GET." + stream,
                                MessageGetRequest.lastForSubject(subject).serialize(),
                                NatsClient.TIMEOUT),
                "NATS didn't answer"));
        JsonNode json = JsonMapper.shared().readTree(answer.getData());
        // Taken for an empty subject, an error would have the group read the stream again from its start.
        Assert.state(
                !json.has("error") || json.at("/error/err_code").asInt(0) == NO_MESSAGE,
                () -> "A call to NATS JetStream failed: " + json.get("error"));
        return json.at("/message/seq").asLong(0);
    }
}
