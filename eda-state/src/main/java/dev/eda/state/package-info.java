/** Copies of data that are built from events: repositories, views and journals. */
@NullMarked
package dev.eda.state;

import org.jspecify.annotations.NullMarked;
