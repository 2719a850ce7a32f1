package dev.eda.transport;

/** How far one partition has been read and acknowledged. One thread changes it, and any may read it. */
public final class Cursor {

    private long scanned;
    private long handedOut;
    private long acknowledged;

    public Cursor(long position) {
        scanned = position;
        handedOut = position;
        acknowledged = position;
    }

    /** Every event of the partition up to here has been handed out. */
    public synchronized long scanned() {
        return scanned;
    }

    public synchronized void scannedTo(long position) {
        scanned = position;
    }

    public synchronized void handOut(long position) {
        acknowledged = done();
        handedOut = position;
    }

    public synchronized void acknowledge(long position) {
        acknowledged = Math.max(acknowledged, position);
    }

    /** The position to store. If all that was handed out is acknowledged, it is as far as the partition was scanned. */
    public synchronized long done() {
        return acknowledged >= handedOut ? Math.max(scanned, acknowledged) : acknowledged;
    }
}
