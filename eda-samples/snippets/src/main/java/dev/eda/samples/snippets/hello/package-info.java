/** The first application of the manual. The build also runs it as a project of its own, on the starter alone. */
@NullMarked
package dev.eda.samples.snippets.hello;

import org.jspecify.annotations.NullMarked;
