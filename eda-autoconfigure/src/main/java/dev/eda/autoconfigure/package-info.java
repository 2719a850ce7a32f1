/** Spring Boot's side of the engine: properties, beans, lifecycle and start-up errors. */
@NullMarked
package dev.eda.autoconfigure;

import org.jspecify.annotations.NullMarked;
