package dev.eda.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.DeadLetterEntry;
import dev.eda.Names;
import dev.eda.Redaction;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;

/** A failed attempt, as text that any store can hold. */
public record Failure(String exceptionClass, String message, String stackTrace, Instant at) {

    private static final int MAX_MESSAGE = 4_000;
    private static final int MAX_STACK_TRACE = 32_000;

    public Failure {
        exceptionClass = storable(exceptionClass, Names.MAX_LENGTH);
        message = storable(message, MAX_MESSAGE);
        stackTrace = storable(stackTrace, MAX_STACK_TRACE);
    }

    public static Failure of(Throwable thrown, Instant at) {
        // Each line is cut by itself, so that a huge message doesn't push the frames out.
        StringWriter trace = new StringWriter();
        Redaction.of(thrown).printStackTrace(new PrintWriter(trace) {
            @Override
            public void println(Object line) {
                println(storable(String.valueOf(line), MAX_MESSAGE));
            }
        });
        return new Failure(thrown.getClass().getName(), Redaction.messageOf(thrown), trace.toString(), at);
    }

    public static Failure of(DeadLetterEntry entry) {
        return new Failure(entry.exceptionClass(), entry.exceptionMessage(), entry.stackTrace(), entry.failedAt());
    }

    /** PostgreSQL refuses NUL, and half a surrogate pair has no UTF-8 form; encoding turns that into '?'. */
    private static String storable(String text, int max) {
        String cut = text.length() <= max ? text : text.substring(0, max - 1) + "…";
        return new String(cut.replace('\0', '\uFFFD').getBytes(UTF_8), UTF_8);
    }
}
