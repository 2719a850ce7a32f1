package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.spi.Cause;
import dev.eda.spi.Progress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One store of dead letters, with what an operator needs beyond {@link DeadLetters}. */
public interface DeadLetterSource extends DeadLetters {

    /**
     * A dead letter in a page.
     *
     * @param position what to ask for entries after
     * @param held how many events wait behind it
     */
    record Listed(DeadLetterEntry entry, long position, long held) {}

    /** Oldest first, without holding them all. */
    void forEach(DeadLetterFilter filter, Consumer<DeadLetterEntry> action);

    long replay(DeadLetterFilter filter, Progress progress);

    long discard(DeadLetterFilter filter, Progress progress);

    @Override
    default long replay(DeadLetterFilter filter) {
        return replay(filter, Progress.NONE);
    }

    @Override
    default long discard(DeadLetterFilter filter) {
        return discard(filter, Progress.NONE);
    }

    default Collection<Cause> causes(DeadLetterFilter filter) {
        Map<List<String>, Cause> causes = new HashMap<>();
        forEach(filter, entry -> Cause.of(entry).addTo(causes));
        return causes.values();
    }

    default long heldBehind(String id) {
        return 0;
    }

    /** Positions start above 0. */
    default List<Listed> page(DeadLetterFilter filter, long after, int max) {
        List<Listed> page = new ArrayList<>();
        AtomicLong seen = new AtomicLong();
        forEach(filter, entry -> {
            if (seen.incrementAndGet() > after && page.size() < max) {
                page.add(new Listed(entry, seen.get(), 0));
            }
        });
        return page;
    }
}
