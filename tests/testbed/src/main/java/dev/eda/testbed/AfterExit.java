package dev.eda.testbed;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/**
 * A shell command that runs once this JVM is gone, which its shell learns from the end of its input.
 *
 * <p>A shutdown hook wouldn't run when the JVM is killed, and would stop a database while other hooks are still
 * closing the application contexts that use it.
 */
final class AfterExit {

    private final Process shell;

    /** The command sees the argument as {@code $1}. */
    AfterExit(String command, String argument) throws IOException {
        // Ctrl-C reaches the whole process group, and this shell has to survive it.
        shell = new ProcessBuilder("sh", "-c", "trap '' HUP INT TERM; read -r line; " + command, "sh", argument)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
    }

    void cancel() {
        shell.destroyForcibly();
    }
}
