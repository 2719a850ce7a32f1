/** Repositories and journals on the actuator endpoint. */
@NullMarked
package dev.eda.state.endpoint;

import org.jspecify.annotations.NullMarked;
