package dev.eda.testbed;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stands between a driver and its database on loopback, and can go silent as a failover or a firewall does. */
public final class SilentProxy implements AutoCloseable {

    private static final Pattern ADDRESS = Pattern.compile("//([^:/]+):(\\d+)");

    private final ServerSocket listening;
    private final String url;
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final AtomicInteger generation = new AtomicInteger();

    /** The JDBC URL has to name a host and a port. */
    public SilentProxy(String target) throws IOException {
        Matcher address = ADDRESS.matcher(target);
        if (!address.find()) {
            throw new IllegalArgumentException("The URL names no port");
        }
        InetSocketAddress server = new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2)));
        this.listening = new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        this.url = address.replaceFirst("//127.0.0.1:" + listening.getLocalPort());
        inBackground(() -> accept(server));
    }

    /** The URL that leads through the proxy. */
    public String url() {
        return url;
    }

    /** The connections that are open now pass nothing on any more, not even their closing. New ones work. */
    public void silence() {
        generation.incrementAndGet();
    }

    private void accept(InetSocketAddress address) {
        try {
            while (true) {
                Socket client = listening.accept();
                sockets.add(client);
                Socket server = new Socket(address.getAddress(), address.getPort());
                sockets.add(server);
                int born = generation.get();
                inBackground(() -> copy(client, server, born));
                inBackground(() -> copy(server, client, born));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void copy(Socket from, Socket to, int born) {
        byte[] buffer = new byte[16_384];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0 && generation.get() == born; ) {
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException reset) {
            // It counts as a close.
        }
        if (generation.get() == born) {
            shut(to);
        }
    }

    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "silent-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void shut(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        shut(listening);
        sockets.forEach(SilentProxy::shut);
    }
}
