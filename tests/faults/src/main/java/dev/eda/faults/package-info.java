/** A fault suite for any provider: an application to run as several processes, faults to inflict, and a checker. */
@NullMarked
package dev.eda.faults;

import org.jspecify.annotations.NullMarked;
