package dev.eda.webhooks.web;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import reactor.core.publisher.Flux;

/**
 * A reactive body as a servlet's stream behaves. Spring's adapter alone throws if it is closed before the server has
 * taken its subscription, and reports a lost connection as an unchecked exception.
 */
final class ReactiveBody extends InputStream {

    private static final int BUFFERS_AHEAD = 4;

    private final Flux<DataBuffer> body;
    private @Nullable InputStream opened;

    ReactiveBody(Flux<DataBuffer> body) {
        this.body = body;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (opened == null) {
            opened = DataBufferUtils.subscriberInputStream(body, BUFFERS_AHEAD);
        }
        try {
            return opened.read(target, offset, length);
        } catch (RuntimeException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (opened != null) {
            opened.close();
        }
    }
}
