package dev.eda.jdbc.log;

import dev.eda.transport.History.Mark;
import java.util.ArrayList;
import java.util.List;

/** The ends of the log that one reader has seen. They show it a failover, and where to go on after one. Thread-safe. */
final class MarkTrail {

    private static final int MAX_MARKS = 1_024;

    private final LogMarks log;

    /** Oldest first, and never empty. */
    private final List<Mark> marks = new ArrayList<>();

    MarkTrail(LogMarks log) {
        this.log = log;
        marks.add(log.head());
    }

    synchronized Mark last() {
        return marks.get(marks.size() - 1);
    }

    /** Returns the log's head, and throws if the log is no longer the one that was seen. */
    synchronized long advance() {
        Mark head = log.headIfHolds(last());
        if (head == null) {
            throw new IllegalStateException(LogReceiver.LOST_EVENTS);
        }
        add(head);
        return head.position();
    }

    private void add(Mark head) {
        if (marks.size() == MAX_MARKS) {
            // A failover loses the newest events, so the older marks can be further apart.
            for (int index = MAX_MARKS / 2; index > 0; index -= 2) {
                marks.remove(index);
            }
        }
        if (head.position() > last().position()) {
            marks.add(head);
        }
    }

    /** Where a reader that had come to this position goes on without passing over a new event. */
    synchronized long resumeFrom(long position) {
        for (int index = marks.size() - 1; index >= 0; index--) {
            if (log.holds(marks.get(index))) {
                marks.subList(index + 1, marks.size()).clear();
                return Math.min(position, last().position());
            }
        }
        // Events from before the reader's start were lost too, so only the time can say where the new ones begin.
        Mark head = log.head();
        long resumed = Math.min(position, log.lastAsOldAs(marks.get(0)));
        marks.clear();
        marks.add(head);
        return resumed;
    }
}
