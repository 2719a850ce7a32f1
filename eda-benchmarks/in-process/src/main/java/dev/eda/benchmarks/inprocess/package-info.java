/** JMH benchmarks. A class and its parameter make a row of a table, and its methods are the contenders. */
@NullMarked
package dev.eda.benchmarks.inprocess;

import org.jspecify.annotations.NullMarked;
