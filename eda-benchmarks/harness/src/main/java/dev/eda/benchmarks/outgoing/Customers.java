package dev.eda.benchmarks.outgoing;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The customers' servers, as cheap as HTTP allows. Those at the path {@code /unreliable} can be made to hang. */
public final class Customers {
    private static final byte[] OK =
            "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok".getBytes(StandardCharsets.US_ASCII);

    private final ServerSocket server = new ServerSocket(0, 1_000, InetAddress.getLoopbackAddress());
    private volatile boolean hanging;

    /** The callback is told of each request at any other path. */
    public Customers(Runnable onReliable) throws IOException {
        ExecutorService threads = Executors.newCachedThreadPool();
        var unused = threads.submit(() -> {
            while (true) {
                Socket socket = server.accept();
                threads.execute(() -> serve(socket, onReliable));
            }
        });
    }

    public String url(boolean reliable) {
        return "http://127.0.0.1:" + server.getLocalPort() + (reliable ? "/reliable" : "/unreliable");
    }

    public void hang() {
        hanging = true;
    }

    private void serve(Socket socket, Runnable onReliable) {
        try (socket) {
            BufferedReader in =
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.ISO_8859_1));
            for (String request = in.readLine(); request != null; request = in.readLine()) {
                long length = 0;
                for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
                    length = line.regionMatches(true, 0, "content-length:", 0, 15)
                            ? Long.parseLong(line.substring(15).strip())
                            : length;
                }
                boolean reliable = !request.contains("/unreliable");
                if (in.skip(length) == length && (reliable || !hanging)) {
                    socket.getOutputStream().write(OK);
                }
                if (reliable) {
                    onReliable.run();
                }
            }
        } catch (IOException e) {
            // The sender has given up on this connection.
        }
    }
}
