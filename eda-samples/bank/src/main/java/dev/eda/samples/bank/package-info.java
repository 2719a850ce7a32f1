/** The launcher. */
@NullMarked
package dev.eda.samples.bank;

import org.jspecify.annotations.NullMarked;
