package dev.eda.transport;

/** How a receiver tells the engine which partitions it reads. It may only be called from inside {@link Receiver#poll}. */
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

    /** Says that the partition may already belong to another instance, so that nothing more of it is begun. */
    void lost(Partition partition);
}
