/** Examples of publishing and listening. */
@NullMarked
package dev.eda.samples.snippets.billing;

import org.jspecify.annotations.NullMarked;
