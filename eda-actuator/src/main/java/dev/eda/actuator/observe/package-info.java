/** Observations, meters and health, and the periodic sample that they and the endpoint read. */
@NullMarked
package dev.eda.actuator.observe;

import org.jspecify.annotations.NullMarked;
