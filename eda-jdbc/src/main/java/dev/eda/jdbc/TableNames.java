package dev.eda.jdbc;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where EDA's tables are. SQL is written for the default names, and adapted here. */
public record TableNames(@Nullable String schema, String prefix) {

    private static final Pattern NAME = Pattern.compile("\\beda_(\\w+)");

    /** An index lives in its table's schema, and its name may not say so. */
    public String apply(String sql) {
        return NAME.matcher(sql)
                .replaceAll(name ->
                        Matcher.quoteReplacement((schema == null || name.group().endsWith("_idx") ? "" : schema + ".")
                                + prefix
                                + name.group(1)));
    }
}
