package dev.eda.testbed;

import java.nio.file.Path;
import java.util.List;

/** Finds Chromium and its driver. Without them, the calling test is skipped or fails, as for a {@link DatabaseServer}. */
public final class Browsers {

    private Browsers() {}

    public static Path chromium() {
        return find("chromium");
    }

    public static Path chromeDriver() {
        return find("chromedriver");
    }

    private static Path find(String program) {
        return Prerequisites.find(program, List.of())
                .orElseThrow(() -> Prerequisites.missing(program + " isn't on the PATH."));
    }
}
