/**
 * For testing applications. With this module on the class path, every Spring test context that has an {@code
 * EventPublisher} also has {@code PublishedEvents} and {@code TestBus}.
 */
@NullMarked
package dev.eda.test;

import org.jspecify.annotations.NullMarked;
