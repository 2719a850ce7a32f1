package dev.eda.state.follow;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import dev.eda.spi.Received;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads a follower's sources in turn. One thread uses it. */
final class Tails implements AutoCloseable {

    private static final Duration ALONE = Duration.ofMillis(200);

    /** While it waits for one provider, another's events wait too. */
    private static final Duration IN_TURN = Duration.ofMillis(10);

    private record Open(History.Tail<Received> tail, boolean mayRepeat) {}

    private final List<Open> open = new ArrayList<>();
    private int turn;
    private boolean busy;

    /** Feeds the sink one batch, and returns its size. The positions move only once the sink has taken it. */
    int feed(Sources sources, Map<Partition, Long> positions, Sink sink) {
        for (Sources.Source source :
                sources.all().subList(open.size(), sources.all().size())) {
            open.add(new Open(
                    source.history().open(source.destinations(), positions),
                    source.history().mayRepeat()));
        }
        turn = (turn + 1) % open.size();
        Open next = open.get(turn);
        List<Received> batch = next.tail().poll(open.size() == 1 ? ALONE : busy ? Duration.ofMillis(1) : IN_TURN);
        busy = !batch.isEmpty();
        if (busy) {
            sink.accept(batch, next.mayRepeat());
        }
        positions.putAll(next.tail().positions());
        return batch.size();
    }

    /** The next {@link #feed} opens them again. */
    @Override
    public void close() {
        List<Open> closing = List.copyOf(open);
        open.clear();
        closing.forEach(each -> each.tail().close());
    }
}
