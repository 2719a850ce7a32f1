/** The actuator endpoint, and how other modules add to it. */
@NullMarked
package dev.eda.actuator.endpoint;

import org.jspecify.annotations.NullMarked;
