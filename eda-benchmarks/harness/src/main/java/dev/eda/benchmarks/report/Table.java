package dev.eda.benchmarks.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Figures by contender, as Markdown, with EDA's ratio to each peer. */
public final class Table {

    private static final String US = "EDA";

    private final List<String> contenders;
    private final List<String> ours;
    private final Map<String, Map<String, Figure>> rows = new LinkedHashMap<>();

    public Table(List<String> contenders) {
        this(contenders, List.of(US));
    }

    /** Each of ours gets a ratio to every contender that isn't ours. */
    public Table(List<String> contenders, List<String> ours) {
        this.contenders = contenders;
        this.ours = ours;
    }

    public void add(String contender, Figure figure) {
        rows.computeIfAbsent(figure.label(), label -> new HashMap<>()).put(contender, figure);
    }

    /** Leaves out the columns that would be empty. */
    public void print(String title) {
        if (rows.isEmpty()) {
            return;
        }
        Map<String, List<String>> columns = new LinkedHashMap<>();
        for (String contender : contenders) {
            columns.put(contender, cells(row -> summary(row.get(contender))));
        }
        for (String own : ours) {
            for (String peer : contenders) {
                if (!ours.contains(peer)) {
                    columns.put(own + " / " + peer, cells(row -> ratio(row.get(own), row.get(peer))));
                }
            }
        }
        columns.put(US + " / its control", cells(row -> ratioToControl(row.get(US))));
        columns.values().removeIf(cells -> cells.stream().allMatch(String::isEmpty));

        StringBuilder text = new StringBuilder("### " + title + "\n\n");
        text.append("| | ").append(String.join(" | ", columns.keySet())).append(" |\n");
        text.append("|---|").append("--:|".repeat(columns.size())).append('\n');
        int index = 0;
        for (String label : rows.keySet()) {
            text.append("| ").append(label).append(" |");
            for (List<String> cells : columns.values()) {
                text.append(' ').append(cells.get(index)).append(" |");
            }
            text.append('\n');
            index++;
        }
        // Java 17 would write the locale's character set, which may be ASCII.
        System.out.writeBytes(text.append('\n').toString().getBytes(UTF_8));
        System.out.flush();
    }

    /** What the figures depend on besides the code. */
    public static String platform() {
        return "Java " + Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() + " cores, "
                + System.getProperty("os.arch");
    }

    private List<String> cells(Function<Map<String, Figure>, String> cell) {
        return rows.values().stream().map(cell).toList();
    }

    private String ratioToControl(@Nullable Figure ours) {
        return ours == null
                ? ""
                : ratio(ours, rows.getOrDefault(ours.beside(), Map.of()).get(US));
    }

    private static String summary(@Nullable Figure figure) {
        return figure == null ? "" : figure.summary();
    }

    private static String ratio(@Nullable Figure ours, @Nullable Figure other) {
        return ours == null || other == null
                ? ""
                : String.format(Locale.ROOT, "%,.2f×", ours.median() / other.median());
    }
}
