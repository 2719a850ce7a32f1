package dev.eda.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nats.client.impl.SocketDataPort;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Encodes the headers of stored messages before the client sees them. The server stores any bytes there, such as UTF-8 or
 * a name with a space, and jnats drops its connection at such a message, which would stop its partition for good. It is
 * public only for jnats.
 */
public final class AsciiHeadersPort extends SocketDataPort {

    private final Frames frames = new Frames();

    /** For jnats. */
    public AsciiHeadersPort() {}

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        return frames.next(into, offset, length);
    }

    /** A frame is a line, and for a message the bytes whose number ends that line. */
    private final class Frames extends BufferedInputStream {
        private ByteArrayInputStream head = new ByteArrayInputStream(new byte[0]);
        private int bodyLeft;

        Frames() {
            super(InputStream.nullInputStream(), 64 << 10);
        }

        int next(byte[] into, int offset, int length) throws IOException {
            // An upgrade to TLS replaces the socket's stream.
            in = AsciiHeadersPort.this.in;
            if (head.available() == 0 && bodyLeft == 0) {
                head = new ByteArrayInputStream(readHead().getBytes(ISO_8859_1));
            }
            if (head.available() > 0) {
                return head.read(into, offset, length);
            }
            int read = read(into, offset, Math.min(length, bodyLeft));
            bodyLeft -= read;
            return read;
        }

        private String readHead() throws IOException {
            StringBuilder line = new StringBuilder(160);
            for (int c = 0; c != '\n'; line.append((char) c)) {
                c = pos < count ? buf[pos++] & 0xFF : read();
                if (c < 0) {
                    throw new EOFException("NATS has closed the connection");
                }
            }
            int last = line.lastIndexOf(" ");
            if (line.charAt(0) != 'M' && line.charAt(0) != 'H') {
                return line.toString();
            }
            bodyLeft = Integer.parseInt(line, last + 1, line.length() - 2, 10) + 2;
            // Only a stored message has a subject for its acknowledgement.
            if (line.charAt(0) == 'M' || line.indexOf(" $JS.ACK.") < 0) {
                return line.toString();
            }
            int sizes = line.lastIndexOf(" ", last - 1) + 1;
            byte[] given = readNBytes(Integer.parseInt(line, sizes, last, 10));
            String headers = NatsMessages.readable(given);
            bodyLeft -= given.length;
            return line.substring(0, sizes) + headers.length() + " " + (headers.length() + bodyLeft - 2) + "\r\n"
                    + headers;
        }
    }
}
