/** Files events under the entities that they changed. */
@NullMarked
package dev.eda.state.journal;

import org.jspecify.annotations.NullMarked;
