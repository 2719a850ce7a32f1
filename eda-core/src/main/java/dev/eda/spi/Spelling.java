package dev.eda.spi;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the name that somebody probably meant, for a message about a misspelt one. */
public final class Spelling {

    private Spelling() {}

    /** The candidate that is the fewest edits away. There must be at least one. */
    public static String nearest(String name, Collection<String> candidates) {
        return Collections.min(candidates, Comparator.comparingInt(candidate -> distance(name, candidate)));
    }

    /** Levenshtein's distance between the {@linkplain #relaxed relaxed} names. Spring's own isn't public. */
    public static int distance(String first, String second) {
        String a = relaxed(first);
        String b = relaxed(second);
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= b.length(); j++) {
                int substituted = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(substituted, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }

    /** The name's letters and digits in lower case, which is what is left of it in an environment variable. */
    public static String relaxed(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    }
}
