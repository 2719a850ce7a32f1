/** Wires the parts together, and starts and stops them. */
@NullMarked
package dev.eda.engine;

import org.jspecify.annotations.NullMarked;
