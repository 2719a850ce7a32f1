/** Time, threads and background loops, which a test or a simulation can replace. */
@NullMarked
package dev.eda.workers;

import org.jspecify.annotations.NullMarked;
