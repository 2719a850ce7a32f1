/** Personal data that can be forgotten. */
@NullMarked
package dev.eda.samples.snippets.customers;

import org.jspecify.annotations.NullMarked;
