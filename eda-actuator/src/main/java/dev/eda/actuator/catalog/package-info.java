/** The application's event types, their schemas, and the AsyncAPI document. */
@NullMarked
package dev.eda.actuator.catalog;

import org.jspecify.annotations.NullMarked;
