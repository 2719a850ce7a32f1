package dev.eda.schedule;

import java.util.ArrayDeque;
import java.util.Deque;

/** Tasks that run one after another. The scheduler's lock guards it. */
final class Lane {

    final Object key;
    final Deque<Task> tasks = new ArrayDeque<>(2);

    /** Whether it is running, sleeping, or in line to run. */
    boolean scheduled;

    /** How many tasks at its head are running. */
    int running;

    Lane(Object key) {
        this.key = key;
    }
}
