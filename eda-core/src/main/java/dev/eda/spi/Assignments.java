package dev.eda.spi;

/** Tells the engine which partitions are its own. Called from inside {@link Receiver#poll}. */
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

    void gained(Partition partition);

    /**
     * Asks for a partition back. It is asked again on every poll, until the engine has finished and acknowledged
     * what it had begun, and returns true.
     */
    boolean revoking(Partition partition);

    /** The partition may already belong to another instance. */
    void lost(Partition partition);
}
