/** EDA sending webhooks. */
@NullMarked
package dev.eda.benchmarks.edasent;

import org.jspecify.annotations.NullMarked;
