package dev.eda.consume;

import dev.eda.spi.Chain;
import dev.eda.spi.Parking;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a chain has parked events, mostly without asking the store. A Bloom filter of bounded size rules
 * healthy keys out; the rest are looked up. Bits are never cleared, so the filter is rebuilt once it misleads often.
 */
public final class HeldChains {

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

    public HeldChains(Parking parking) {
        this.parking = parking;
    }

    /** Exact when called in the chain's lane, where nothing else changes the chain. */
    public boolean holds(Chain chain) {
        Filter current = filter;
        if (current.added.get() == 0 || !current.mayHave(chain.hash())) {
            return false;
        }
        boolean held = parking.holds(chain);
        if (!held) {
            current.misled.incrementAndGet();
        }
        return held;
    }

    /** To be called after the row is stored, so that a reload either reads the row or is told of it here. */
    public void added(Chain chain) {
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
