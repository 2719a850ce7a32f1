/** The events that both applications know, and the launcher. */
@NullMarked
package dev.eda.samples.catalog;

import org.jspecify.annotations.NullMarked;
