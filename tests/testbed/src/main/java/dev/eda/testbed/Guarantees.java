package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The manual's table of guarantees. The conformance tests take their capabilities from it, and so prove each cell. */
public final class Guarantees {

    private static final Pattern CAPABILITY = Pattern.compile(".*`([A-Z]+)`.*");

    private Guarantees() {}

    /** The capabilities that have a "yes" in the column whose heading contains this text. */
    public static <C extends Enum<C>> Set<C> of(String column, Class<C> capabilities) {
        List<List<String>> rows = page().lines()
                .dropWhile(line -> !line.startsWith("|"))
                .takeWhile(line -> line.startsWith("|"))
                .map(line ->
                        Arrays.stream(line.split("\\|", -1)).map(String::strip).toList())
                .toList();
        int index = IntStream.range(0, rows.get(0).size())
                .filter(i -> rows.get(0).get(i).contains(column))
                .findFirst()
                .orElseThrow();
        Map<C, Boolean> cells = new EnumMap<>(capabilities);
        for (List<String> row : rows) {
            Matcher name = CAPABILITY.matcher(row.get(1));
            if (name.matches()) {
                cells.put(
                        Enum.valueOf(capabilities, name.group(1)),
                        row.get(index).startsWith("yes"));
            }
        }
        if (!cells.keySet().equals(EnumSet.allOf(capabilities))) {
            throw new AssertionError("The table of guarantees has rows only for " + cells.keySet());
        }
        cells.values().removeIf(yes -> !yes);
        return cells.keySet();
    }

    private static String page() {
        Path page = Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
                .map(folder -> folder.resolve("docs/guarantees.md"))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
        try {
            return Files.readString(page);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
