package dev.eda.jdbc.admin;

import dev.eda.jdbc.Statements;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.ObjectUtils;

/** A column's distinct values, by one step through an index for each. A {@code select distinct} would read every row. */
final class Distinct {

    private Distinct() {}

    static List<String> values(Statements sql, String column, String rows, Object... values) {
        List<String> found = new ArrayList<>();
        for (String last = ""; ; ) {
            List<String> next = sql.query(
                    "select " + column + " from " + rows + " and " + column + " >= ? order by " + column + " limit 1",
                    (row, n) -> row.getString(1),
                    ObjectUtils.addObjectToArray(values, Statements.after(last)));
            if (next.isEmpty()) {
                return found;
            }
            last = next.get(0);
            found.add(last);
        }
    }

    /** The applications or groups of a namespace. Each is stored as namespace/name, perhaps after a broker's name and a colon. */
    static List<String> owners(Statements sql, String table, String column, String namespace) {
        return values(sql, column, table + " where 1 = 1").stream()
                .filter(name -> name.substring(0, name.indexOf('/'))
                        .replaceFirst("^.*:", "")
                        .equals(namespace))
                .toList();
    }
}
