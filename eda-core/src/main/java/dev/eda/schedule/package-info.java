/** Chooses what runs next: fairly between listeners, and in order within each key. */
@NullMarked
package dev.eda.schedule;

import org.jspecify.annotations.NullMarked;
