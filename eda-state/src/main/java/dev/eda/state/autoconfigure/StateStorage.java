package dev.eda.state.autoconfigure;

import dev.eda.Digest;
import dev.eda.EdaConfigurationException;
import dev.eda.Names;
import dev.eda.engine.EngineSettings;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.state.follow.Origins;
import dev.eda.state.view.FileSnapshots;
import dev.eda.state.view.JdbcSnapshots;
import dev.eda.state.view.SnapshotFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.util.StringUtils;

/** Where the application's snapshots and stores are. The tables are created when the first of them needs them. */
final class StateStorage {

    private static final Schema.Tables TABLES =
            new Schema.Tables("eda-state", "eda_state_schema", "dev/eda/state/schema/%s/V%d__eda_state.sql", 1);

    private final EngineSettings settings;
    private final @Nullable EdaDatabases databases;

    /** This application's own, within the configured one. */
    private final @Nullable Path folder;

    /** Those of this instance's views, which replace their snapshots themselves after an erasure. */
    private final Set<SnapshotFolder> inUse = ConcurrentHashMap.newKeySet();

    private @Nullable Database prepared;

    StateStorage(EngineSettings settings, @Nullable EdaDatabases databases, @Nullable String folder) {
        this.settings = settings;
        this.databases = databases;
        this.folder = StringUtils.hasText(folder)
                ? Path.of(folder.strip(), Digest.of(settings.namespace(), settings.storedName()))
                : null;
    }

    boolean hasDatabase() {
        return databases != null;
    }

    /** Whether the tables exist. Asking doesn't create them. */
    boolean hasTables() {
        try {
            return databases != null && databases.own().own().number("select count(*) from eda_state_schema") > 0;
        } catch (BadSqlGrammarException missing) {
            return false;
        }
    }

    synchronized Database database() {
        if (databases == null) {
            throw new EdaConfigurationException(
                    "There is no database for a message store.", "Add a DataSource, or use a store of another kind.");
        }
        if (prepared == null) {
            databases.prepare(databases.own(), TABLES);
            prepared = databases.own();
        }
        return prepared;
    }

    /** Keeps applications apart that share a database, a Redis or a folder. */
    String scope(String name) {
        return Digest.of(settings.namespace(), settings.storedName(), Names.check("store's name", name));
    }

    /** The {@code reader} is as in "view 'products'". */
    private String ownerOf(String reader) {
        return Digest.of(settings.namespace(), settings.storedName(), reader);
    }

    private String digestOf(String destination) {
        return Digest.of(settings.namespace(), destination);
    }

    /** As {@link Origins#firstProvider}. Without a database, every start is the first. */
    String firstProvider(String reader, int version, String destination, String provider) {
        if (!hasDatabase()) {
            return provider;
        }
        Statements sql = database().own();
        sql.insertIfAbsent(
                "insert into eda_origin (destination, owner, version, provider) values (?, ?, ?, ?)",
                digestOf(destination),
                ownerOf(reader),
                version,
                provider);
        return sql.query(
                        "select provider from eda_origin where destination = ? and owner = ? and version = ?",
                        (row, n) -> row.getString(1),
                        digestOf(destination),
                        ownerOf(reader),
                        version)
                .get(0);
    }

    SnapshotFolder snapshotsOf(String view) {
        SnapshotFolder snapshots = placeOf(view);
        inUse.add(snapshots);
        return snapshots;
    }

    private SnapshotFolder placeOf(String view) {
        if (folder != null) {
            String readable = view.substring(0, Math.min(view.length(), 40)).replaceAll("\\W+", "-");
            return new FileSnapshots(folder.resolve(readable + ownerOf(view)));
        }
        if (!hasDatabase()) {
            throw new EdaConfigurationException(
                    "The view '" + view + "' has nowhere to save its snapshots.",
                    "Set eda.state.snapshots.folder, or add a DataSource.");
        }
        return new JdbcSnapshots(database(), ownerOf(view));
    }

    /** Deletes the snapshots that may hold a key of the destination, and that no view here will replace. */
    void deleteIdleSnapshots(String destination) {
        try {
            for (SnapshotFolder snapshots : mayHold(destination)) {
                if (!inUse.contains(snapshots)) {
                    for (String name : snapshots.list()) {
                        snapshots.delete(name);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("The snapshots in " + folder + " can't be deleted", e);
        }
    }

    /** Every folder counts, since only the database records which destinations a view has read. */
    private List<SnapshotFolder> mayHold(String destination) throws IOException {
        List<SnapshotFolder> found = new ArrayList<>();
        if (hasTables()) {
            Database database = database();
            found.addAll(database.own()
                    .query(
                            "select distinct owner from eda_origin where destination = ?",
                            (row, n) -> new JdbcSnapshots(database, row.getString(1)),
                            digestOf(destination)));
        }
        if (folder != null && Files.isDirectory(folder)) {
            try (Stream<Path> views = Files.list(folder)) {
                views.filter(Files::isDirectory).map(FileSnapshots::new).forEach(found::add);
            }
        }
        return found;
    }
}
