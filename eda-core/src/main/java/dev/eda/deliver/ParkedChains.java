package dev.eda.deliver;

import dev.eda.store.Chain;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Parks and runs chains, and tells whether one has events, mostly without asking the store. A Bloom filter of bounded size rules
 * healthy keys out; the rest are looked up. Bits are never cleared, so the filter is rebuilt once it misleads often.
 */
public final class ParkedChains {

    private static final class Filter {
        final AtomicLongArray words;
        final AtomicLong added = new AtomicLong();
        final AtomicLong misled = new AtomicLong();

        /** One 64-bit word per row, up to 4 MB, of which each row sets three bits. */
        Filter(long rows) {
            words = new AtomicLongArray((int) Math.min(1 << 19, 1024 + rows));
        }

        void add(long hash) {
            words.accumulateAndGet(word(hash), bits(hash), (old, more) -> old | more);
            added.incrementAndGet();
        }

        boolean mayHave(long hash) {
            return (words.get(word(hash)) & bits(hash)) == bits(hash);
        }

        private int word(long hash) {
            return (int) ((hash >>> 24) % words.length());
        }

        private static long bits(long hash) {
            return (1L << hash) | (1L << (hash >>> 6)) | (1L << (hash >>> 12));
        }
    }

    private final Parking parking;
    private volatile Filter filter = new Filter(0);
    private volatile @Nullable Filter loading;

    public ParkedChains(Parking parking) {
        this.parking = parking;
    }

    /** Stores a row, and returns its id unless it was there already. */
    public OptionalLong park(ParkedEvent row) {
        try {
            return parking.add(row);
        } finally {
            // Also after an exception, since the row may have been stored all the same.
            added(row.chain());
        }
    }

    public void parkAll(List<ParkedEvent> rows) {
        try {
            parking.addAll(rows);
        } finally {
            rows.stream().map(ParkedEvent::chain).distinct().forEach(this::added);
        }
    }

    /**
     * Hands the rows of a due row's chain to the action, oldest first, for as long as that removes them.
     *
     * @return false if it has stopped at the limit
     */
    public boolean run(Parking.Due due, int max, Predicate<Parking.Front> removes) {
        for (int i = 0; i < max; i++) {
            Parking.Front front = parking.front(due).orElse(null);
            if (front == null) {
                return true;
            }
            ParkedEvent.State state = front.event().status().state();
            if (state == ParkedEvent.State.DISCARDED) {
                parking.remove(front);
            } else if (state == ParkedEvent.State.DEAD || !removes.test(front)) {
                // It is due behind a row that stays. That row's removal will make it due again.
                if (front.event().id() < due.id()) {
                    parking.setDue(due.id(), null);
                }
                return true;
            }
            if (front.nextId() == null) {
                return true;
            }
        }
        return false;
    }

    /** Exact when called in the chain's lane, where nothing else changes the chain. */
    public boolean holds(@Nullable Chain chain) {
        Filter current = filter;
        if (chain == null || current.added.get() == 0 || !current.mayHave(chain.hash())) {
            return false;
        }
        boolean held = parking.holds(chain);
        if (!held) {
            current.misled.incrementAndGet();
        }
        return held;
    }

    /** To be called after the row is committed, so that a reload either reads the row or is told of it here. */
    public void added(@Nullable Chain chain) {
        if (chain == null) {
            return;
        }
        Filter next = loading;
        if (next != null) {
            next.add(chain.hash());
        }
        filter.add(chain.hash());
    }

    /** A needless look-up costs about as much as reloading fifty rows. */
    public boolean isStale() {
        Filter current = filter;
        return current.misled.get() > 16 + current.added.get() / 50;
    }

    public void reload() {
        Filter next = load(filter.added.get());
        if (next.added.get() > 4L * next.words.length()) {
            load(next.added.get());
        }
    }

    private Filter load(long expectedRows) {
        Filter next = new Filter(expectedRows);
        loading = next;
        try {
            parking.forEachChain(next::add);
            filter = next;
        } finally {
            loading = null;
        }
        return next;
    }
}
