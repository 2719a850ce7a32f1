/** The messages, which are all that the applications share. */
@NullMarked
package dev.eda.samples.bank.api;

import org.jspecify.annotations.NullMarked;
