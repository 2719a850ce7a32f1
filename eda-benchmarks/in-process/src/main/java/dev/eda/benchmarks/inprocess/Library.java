package dev.eda.benchmarks.inprocess;

import java.util.Locale;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The contenders. A benchmark method is named after the one that it times. */
enum Library {
    EDA("EDA"),
    SPRING("Spring"),
    GUAVA("Guava");

    final String title;

    Library(String title) {
        this.title = title;
    }

    static Library of(BenchmarkParams benchmark) {
        String method = benchmark.getBenchmark();
        return valueOf(method.substring(method.lastIndexOf('.') + 1).toUpperCase(Locale.ROOT));
    }
}
