package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Ports for the servers that tests start. They are counted up from a random start, below the range that systems choose
 * from, so that neither the next call nor an outgoing connection takes one before its server has bound it.
 */
public final class Ports {

    private static final int FIRST = 10_000;
    private static final int COUNT = 22_000;
    private static final AtomicInteger next =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

    private Ports() {}

    /** A loopback port that is free now. */
    public static int free() {
        for (int tries = 1; ; tries++) {
            try (ServerSocket socket =
                    new ServerSocket(FIRST + next.getAndIncrement() % COUNT, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                if (tries == 100) {
                    throw new UncheckedIOException(taken);
                }
            }
        }
    }
}
