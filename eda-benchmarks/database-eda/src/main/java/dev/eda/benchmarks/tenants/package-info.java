/** What tenants and waiting timers cost. */
@NullMarked
package dev.eda.benchmarks.tenants;

import org.jspecify.annotations.NullMarked;
