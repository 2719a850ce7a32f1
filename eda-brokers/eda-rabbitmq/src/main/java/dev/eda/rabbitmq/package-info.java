/** The adapter for RabbitMQ. */
@NullMarked
package dev.eda.rabbitmq;

import org.jspecify.annotations.NullMarked;
