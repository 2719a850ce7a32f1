/** One attempt to deliver an event, when to try again, and what becomes of it in the end. */
@NullMarked
package dev.eda.deliver;

import org.jspecify.annotations.NullMarked;
