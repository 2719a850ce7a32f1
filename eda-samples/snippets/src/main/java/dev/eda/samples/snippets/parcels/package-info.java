/** An example of calling another service. */
@NullMarked
package dev.eda.samples.snippets.parcels;

import org.jspecify.annotations.NullMarked;
