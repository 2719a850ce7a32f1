package dev.eda.testbed;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

final class Postgres implements Engine {

    private final Optional<Path> initdb = Prerequisites.find("initdb", debianFolders());
    private final Optional<Path> server = Prerequisites.find("postgres", debianFolders());

    /** Debian keeps each major version's programs in a folder off the PATH. The newest comes first. */
    private static List<Path> debianFolders() {
        File[] versions = new File("/usr/lib/postgresql").listFiles((parent, name) -> name.matches("\\d+"));
        if (versions == null) {
            return List.of();
        }
        return Arrays.stream(versions)
                .sorted(Comparator.comparingInt(version -> -Integer.parseInt(version.getName())))
                .map(version -> version.toPath().resolve("bin"))
                .toList();
    }

    @Override
    public String name() {
        return "PostgreSQL";
    }

    @Override
    public String urlVariable() {
        return "EDA_TEST_POSTGRES_URL";
    }

    @Override
    public String systemUser() {
        return "postgres";
    }

    @Override
    public boolean isInstalled() {
        return initdb.isPresent() && server.isPresent();
    }

    @Override
    public List<String> prepare(Path folder, String password) throws IOException {
        return List.of(
                initdb.orElseThrow().toString(),
                "--pgdata=" + folder.resolve("data"),
                "--username=" + USER,
                "--pwfile=" + Files.writeString(folder.resolve("password"), password),
                // The default, SCRAM, is slow on purpose, and tests open thousands of connections.
                "--auth=md5",
                "--encoding=UTF8",
                "--no-locale",
                // Only for the files that initdb writes: the server syncs as usual.
                "--no-sync");
    }

    @Override
    public List<String> serverCommand(Path folder, int port) {
        return List.of(
                server.orElseThrow().toString(),
                "-D",
                folder.resolve("data").toString(),
                "--port=" + port,
                "--listen_addresses=127.0.0.1",
                "--unix_socket_directories=",
                "--max_connections=300",
                // The default would leave files in /dev/shm after a kill.
                "--dynamic_shared_memory_type=mmap");
    }

    @Override
    public String stopSignal() {
        return "QUIT";
    }

    @Override
    public String adminUrl(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    @Override
    public String dropStatement(String database) {
        return "DROP DATABASE IF EXISTS " + database + " WITH (FORCE)";
    }

    @Override
    public List<String> tlsOptions(Path key) {
        return List.of("--ssl=on", "--ssl_key_file=" + key, "--ssl_cert_file=" + key);
    }

    /** The command that creates a standby's data directory. */
    static List<String> copyCommand(Path folder, int primaryPort, String password) {
        return List.of(
                Prerequisites.find("pg_basebackup", debianFolders())
                        .orElseThrow()
                        .toString(),
                "--pgdata=" + folder.resolve("data"),
                "--dbname=host=127.0.0.1 port=" + primaryPort + " user=" + USER + " password=" + password,
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--no-sync");
    }

    @Override
    public List<String> unsyncedOptions() {
        // Autovacuum would go on visiting the hundreds of databases that earlier tests have left.
        return List.of("--fsync=off", "--full_page_writes=off", "--autovacuum=off", "--wal_init_zero=off");
    }
}
