/** A web page over the actuator endpoint. */
@NullMarked
package dev.eda.console;

import org.jspecify.annotations.NullMarked;
