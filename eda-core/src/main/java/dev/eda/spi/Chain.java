package dev.eda.spi;

/** The parked events of one subscriber, destination and key. They run oldest first, and hold later events back. */
public record Chain(String subscriberId, String destination, String key) {

    /** A short stand-in for indexes and filters: 64-bit FNV-1a over UTF-16 units. Part of the stored format. */
    public long hash() {
        return mix(mix(mix(0xCBF29CE484222325L, subscriberId), destination), key);
    }

    private static long mix(long hash, String text) {
        long mixed = hash;
        for (int i = 0; i < text.length(); i++) {
            mixed = (mixed ^ text.charAt(i)) * 0x100000001B3L;
        }
        return mixed * 0x100000001B3L;
    }
}
