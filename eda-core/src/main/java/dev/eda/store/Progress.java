package dev.eda.store;

import java.util.concurrent.CancellationException;

/** How long work reports, and learns that it is to stop. Both methods throw {@link CancellationException} then. */
public interface Progress {

    Progress NONE = new Progress() {
        @Override
        public void expect(long more) {}

        @Override
        public void advance(long done) {}
    };

    void expect(long more);

    void advance(long done);
}
