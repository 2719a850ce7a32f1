/** The application's event types, their schemas, and the AsyncAPI document. */
@NullMarked
package dev.eda.autoconfigure.catalog;

import org.jspecify.annotations.NullMarked;
