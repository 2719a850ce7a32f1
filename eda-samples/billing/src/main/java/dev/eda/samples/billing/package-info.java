/** A service with which several businesses bill their subscribers. */
@NullMarked
package dev.eda.samples.billing;

import org.jspecify.annotations.NullMarked;
