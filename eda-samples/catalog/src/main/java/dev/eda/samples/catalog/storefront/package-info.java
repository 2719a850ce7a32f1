/** The application that serves its own copy of them. */
@NullMarked
package dev.eda.samples.catalog.storefront;

import org.jspecify.annotations.NullMarked;
