package dev.eda.state.store;

import org.springframework.util.Assert;

/** Stores on the heap. The beans {@link JdbcMessageStores} and {@link RedisMessageStores} open lasting ones. */
public final class MessageStores {

    private MessageStores() {}

    /** Keeps everything. */
    public static MessageStore indexing(Indexer indexer) {
        return IndexedStore.of(new HeapEntries(Long.MAX_VALUE), indexer);
    }

    /** Keeps the latest entries. */
    public static MessageStore ringBuffer(long maxSize, Indexer indexer) {
        return IndexedStore.of(new HeapEntries(checkedSize(maxSize)), indexer);
    }

    /** Keeps what a compacted destination would: the last event of each compaction key, and no event from before a tombstone. */
    public static MessageStore compacting(Indexer indexer) {
        return new IndexedStore(new HeapEntries(Long.MAX_VALUE), indexer, IndexedStore.Mode.COMPACTING);
    }

    static long checkedSize(long maxSize) {
        Assert.isTrue(maxSize >= 1, "A store's maximum size must be 1 or more");
        return maxSize;
    }
}
