package dev.eda.state.view;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** Where one view's snapshots are, by name. The application's instances may share it. */
public interface SnapshotFolder {

    @FunctionalInterface
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    List<String> list() throws IOException;

    /** The name appears only once all of the content is stored. */
    void write(String name, Content content) throws IOException;

    /** One that is deleted meanwhile may end early. */
    InputStream read(String name) throws IOException;

    void rename(String name, String to) throws IOException;

    void delete(String name) throws IOException;
}
