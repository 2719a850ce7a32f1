package dev.eda.brokers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP proxy on loopback that can do what a failover does: old connections go silent, and new ones work. */
final class SilencingProxy implements AutoCloseable {

    private final ServerSocket listener = new ServerSocket();
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile int generation;

    SilencingProxy() throws IOException {
        // With a small buffer, a large write to a silent connection blocks.
        listener.setReceiveBufferSize(64 << 10);
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    int port() {
        return listener.getLocalPort();
    }

    void forwardTo(int serverPort) {
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                sockets.add(client);
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                sockets.add(server);
                int born = generation;
                inBackground(() -> pump(client, server, born));
                inBackground(() -> pump(server, client, born));
            }
        });
    }

    /** The connections that are open now stay open, and carry nothing more, not even a close. */
    void silenceOpenConnections() {
        generation++;
    }

    private Void pump(Socket from, Socket to, int born) throws IOException {
        byte[] chunk = new byte[16 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(chunk)) >= 0 && born == generation; ) {
                to.getOutputStream().write(chunk, 0, count);
            }
            return null;
        } finally {
            if (born == generation) {
                to.close();
            }
        }
    }

    /** Each task ends when one of its sockets is closed. */
    private void inBackground(Callable<Void> task) {
        var unused = threads.submit(task);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdown();
    }
}
