/** What both suites share: the command line going in, and tables coming out. */
@NullMarked
package dev.eda.benchmarks.report;

import org.jspecify.annotations.NullMarked;
