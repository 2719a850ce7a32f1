/** What applications use: publish with an {@code EventPublisher}, and listen with {@code @EdaListener}. */
@NullMarked
package dev.eda;

import org.jspecify.annotations.NullMarked;
