package dev.eda.state.view;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Snapshots as files that only their owner can read. */
public record FileSnapshots(Path folder) implements SnapshotFolder {

    private static final String UNFINISHED = ".unfinished";

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    @Override
    public void write(String name, Content content) throws IOException {
        deleteAbandoned();
        Path unfinished = Files.createTempFile(folder, null, UNFINISHED);
        try {
            try (FileChannel file = FileChannel.open(unfinished, StandardOpenOption.WRITE)) {
                content.writeTo(Channels.newOutputStream(file));
                file.force(true);
            }
            Files.move(unfinished, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    /** What a crash has left. Another instance's file is newer than this for as long as it is being written. */
    private void deleteAbandoned() throws IOException {
        for (String name : list()) {
            if (name.endsWith(UNFINISHED)
                    && folder.resolve(name).toFile().lastModified()
                            < System.currentTimeMillis() - TimeUnit.MINUTES.toMillis(1)) {
                delete(name);
            }
        }
    }

    @Override
    public InputStream read(String name) throws IOException {
        return Files.newInputStream(folder.resolve(name));
    }

    @Override
    public void rename(String name, String to) throws IOException {
        Files.move(folder.resolve(name), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(folder.resolve(name));
    }
}
