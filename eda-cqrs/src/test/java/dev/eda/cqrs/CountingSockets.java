package dev.eda.cqrs;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/** Sockets for PostgreSQL's driver, which flushes once before each wait for the server. */
public final class CountingSockets extends SocketFactory {

    static final String PROPERTY =
            "spring.datasource.hikari.data-source-properties.socketFactory=" + CountingSockets.class.getName();

    private static final ThreadLocal<Integer> FLUSHES = ThreadLocal.withInitial(() -> 0);

    /** Counts only those of the calling thread. */
    static int roundTripsOf(Runnable work) {
        FLUSHES.remove();
        work.run();
        return FLUSHES.get();
    }

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public OutputStream getOutputStream() throws IOException {
                return new FilterOutputStream(super.getOutputStream()) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        out.write(bytes, offset, length);
                    }

                    @Override
                    public void flush() throws IOException {
                        FLUSHES.set(FLUSHES.get() + 1);
                        out.flush();
                    }
                };
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }
}
