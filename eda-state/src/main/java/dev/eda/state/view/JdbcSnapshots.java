package dev.eda.state.view;

import dev.eda.jdbc.Database;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;

/**
 * Snapshots in a table, in parts that any database and any heap can take.
 *
 * @param owner a digest that names the view
 */
public record JdbcSnapshots(Database database, String owner) implements SnapshotFolder {

    private static final int PART_BYTES = 512 << 10;
    private static final String NAMED = " where owner = ? and name = ?";

    @Override
    public List<String> list() {
        return database.own()
                .query(
                        "select name from eda_snapshot where owner = ? and part = 0",
                        (row, n) -> row.getString(1),
                        owner);
    }

    @Override
    public void write(String name, Content content) {
        database.inTransaction(() -> {
            try (OutputStream parts = new BufferedOutputStream(new Parts(name), PART_BYTES)) {
                content.writeTo(parts);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
    public InputStream read(String name) {
        Iterator<Long> parts = database.own()
                .longs("select part from eda_snapshot" + NAMED + " order by part", owner, name)
                .iterator();
        return new SequenceInputStream(new Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return parts.hasNext();
            }

            @Override
            public InputStream nextElement() {
                return part(name, parts.next());
            }
        });
    }

    private InputStream part(String name, long part) {
        return database
                .own()
                .<InputStream>query(
                        "select content from eda_snapshot" + NAMED + " and part = ?",
                        (row, n) -> new ByteArrayInputStream(row.getBytes(1)),
                        owner,
                        name,
                        part)
                .stream()
                .findFirst()
                .orElseGet(InputStream::nullInputStream);
    }

    @Override
    public void rename(String name, String to) {
        database.slow().update("update eda_snapshot set name = ?" + NAMED, to, owner, name);
    }

    @Override
    public void delete(String name) {
        database.slow().update("delete from eda_snapshot" + NAMED, owner, name);
    }

    /** Each write becomes a row. */
    private final class Parts extends OutputStream {

        private final String name;
        private int next;

        Parts(String name) {
            this.name = name;
        }

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int length) {
            database.own()
                    .update(
                            "insert into eda_snapshot (owner, name, part, content) values (?, ?, ?, ?)",
                            owner,
                            name,
                            next++,
                            Arrays.copyOfRange(bytes, from, from + length));
        }
    }
}
