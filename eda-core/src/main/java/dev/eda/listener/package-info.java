/** Finds {@code @EdaListener} methods, keeps the listeners, and says which of them an event is for. */
@NullMarked
package dev.eda.listener;

import org.jspecify.annotations.NullMarked;
