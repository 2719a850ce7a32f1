/** The beans of eda-state. */
@NullMarked
package dev.eda.state.autoconfigure;

import org.jspecify.annotations.NullMarked;
