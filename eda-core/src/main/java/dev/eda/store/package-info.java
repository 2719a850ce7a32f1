/** The ports that a database implements. They hold data, and aren't covered by the API's compatibility promise. */
@NullMarked
package dev.eda.store;

import org.jspecify.annotations.NullMarked;
