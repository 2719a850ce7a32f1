package dev.eda.webhooks.web;

import dev.eda.webhooks.intake.Upload;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;

/**
 * Reads a servlet request's body without holding a thread, and then dispatches the request again. The delivery is thus
 * published inside those filters that take part in an asynchronous dispatch, as the one for tracing does.
 */
final class AsyncBodyReader implements ReadListener {

    private final ServletInputStream stream;
    private final Upload upload;
    private volatile boolean broken;

    private AsyncBodyReader(ServletInputStream stream, Upload upload) {
        this.stream = stream;
        this.upload = upload;
    }

    /** If the connection breaks, {@code whenBroken} runs in place of the dispatch. */
    static void start(HttpServletRequest request, Upload upload, Runnable whenBroken) throws IOException {
        AsyncBodyReader reader = new AsyncBodyReader(request.getInputStream(), upload);
        AsyncContext async = request.startAsync();
        // The upload has its own deadline, which moves as the body arrives.
        async.setTimeout(0);
        reader.stream.setReadListener(reader);
        upload.ended().thenRun(() -> {
            if (reader.broken) {
                whenBroken.run();
                async.complete();
            } else {
                async.dispatch();
            }
        });
    }

    @Override
    public void onDataAvailable() throws IOException {
        byte[] chunk = new byte[8 << 10];
        for (int count; !upload.hasEnded() && stream.isReady() && (count = stream.read(chunk)) >= 0; ) {
            upload.add(chunk, count);
        }
    }

    @Override
    public void onAllDataRead() {
        upload.complete();
    }

    @Override
    public void onError(Throwable cause) {
        broken = true;
        upload.cutShort();
    }
}
