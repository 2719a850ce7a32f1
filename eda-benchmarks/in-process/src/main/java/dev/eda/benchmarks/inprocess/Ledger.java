package dev.eda.benchmarks.inprocess;

import java.util.function.LongConsumer;

/** Proves that a listener on the publisher's thread read every event. Plain fields keep it out of the timings. */
final class Ledger implements LongConsumer {

    /** The id of every event that a ledger follows. */
    static final int ID = 7;

    private long published;
    private long sumOfIds;

    void published() {
        published++;
    }

    @Override
    public void accept(long id) {
        sumOfIds += id;
    }

    void verify() {
        if (published == 0 || sumOfIds != published * ID) {
            throw new IllegalStateException("Published " + published + " events, but handled " + sumOfIds / ID);
        }
    }
}
