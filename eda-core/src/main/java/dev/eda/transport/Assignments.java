package dev.eda.transport;

import java.time.Duration;

/** How a receiver tells the engine which partitions it reads. It may be told so only from inside {@link Receiver#poll}. */
public interface Assignments {

    /** For a reader that has every partition to itself. */
    Assignments IGNORED = new Assignments() {
        @Override
        public void gained(Partition partition) {}

        @Override
        public boolean revoking(Partition partition) {
            return true;
        }

        @Override
        public void lost(Partition partition) {}
    };

    /** Says that this receiver now has the partition to itself. */
    void gained(Partition partition);

    /**
     * Asks to give a partition up. Ask again on every poll until it returns true, which means that the engine has
     * finished and acknowledged what it had begun. It may call {@link Receiver#acknowledge} meanwhile.
     */
    boolean revoking(Partition partition);

    /**
     * How long {@link #revoking} may go on returning false because an attempt is still running. It is zero where such an
     * attempt needn't be waited for. A broker that limits the time of a hand-over has to allow for this and a little more.
     */
    default Duration longestAttempt() {
        return Duration.ZERO;
    }

    /** Says that the partition may already belong to another instance, so that nothing more of it is begun. */
    void lost(Partition partition);
}
