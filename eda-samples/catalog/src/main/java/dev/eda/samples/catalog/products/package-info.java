/** The application that owns the products. */
@NullMarked
package dev.eda.samples.catalog.products;

import org.jspecify.annotations.NullMarked;
