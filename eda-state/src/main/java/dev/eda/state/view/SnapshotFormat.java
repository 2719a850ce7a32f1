package dev.eda.state.view;

import dev.eda.codec.StateCodec;
import dev.eda.state.StateRepository;
import dev.eda.state.follow.Bookmark;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.springframework.util.StreamUtils;

/**
 * A snapshot's bytes, format 1. In gzip, whose checksum covers all of it: the positions, the recent ids, each
 * entity's id and JSON, and the marks, which 0.1.0 didn't write.
 */
record SnapshotFormat<T>(StateCodec<T> codec, StateRepository<T> repository, PersonalEntities personal) {

    static final int VERSION = 1;
    private static final int MARK = 1;
    private static final int BUFFER = 64 << 10;

    /** The snapshot is intact, but one of its entities can't be read any more. */
    static final class Forgotten extends IOException {
        private static final long serialVersionUID = 1;
    }

    record Progress(Bookmark bookmark, RecentIds recent) {}

    void write(Progress progress, OutputStream target) throws IOException {
        try (DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(new QuickGzip(StreamUtils.nonClosing(target)), BUFFER))) {
            out.writeInt(progress.bookmark().positions().size());
            for (Map.Entry<Partition, Long> position :
                    progress.bookmark().positions().entrySet()) {
                out.writeUTF(position.getKey().stream());
                out.writeInt(position.getKey().number());
                out.writeLong(position.getValue());
            }
            progress.recent().write(out);
            // Not the stream's iterator, which may buffer all of it.
            repository.stream()
                    .forEachOrdered(entity -> write(
                            entity.getKey(), personal.toStored(entity.getKey(), codec.write(entity.getValue())), out));
            out.writeInt(-1);
            for (Map.Entry<String, History.Mark> mark :
                    progress.bookmark().marks().entrySet()) {
                out.write(MARK);
                out.writeUTF(mark.getKey());
                out.writeLong(mark.getValue().position());
                out.writeLong(mark.getValue().stamp());
            }
        }
    }

    private static void write(String id, byte[] json, DataOutputStream out) {
        try {
            out.writeInt(json.length);
            out.writeUTF(id);
            out.write(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills the repository. After an exception, that may hold anything. */
    Progress read(InputStream source) throws IOException {
        try (source;
                DataInputStream in =
                        new DataInputStream(new BufferedInputStream(new GZIPInputStream(source, BUFFER), BUFFER))) {
            Map<Partition, Long> positions = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                positions.put(new Partition(in.readUTF(), in.readInt()), in.readLong());
            }
            RecentIds recent = RecentIds.read(in);
            for (int length = in.readInt(); length > 0; length = in.readInt()) {
                String id = in.readUTF();
                repository.put(
                        id,
                        codec.read(
                                personal.fromStored(id, in.readNBytes(length)).orElseThrow(Forgotten::new)));
            }
            Map<String, History.Mark> marks = new HashMap<>();
            // Only reaching the end compares the checksum.
            for (int next = in.read(); next >= 0; next = in.read()) {
                if (next != MARK) {
                    throw new IOException("The snapshot goes on after its end");
                }
                marks.put(in.readUTF(), new History.Mark(in.readLong(), in.readLong()));
            }
            return new Progress(new Bookmark(positions, marks), recent);
        }
    }

    /** The view waits while it is being saved. */
    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, BUFFER);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
