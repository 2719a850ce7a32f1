/** Spring Modulith as an outbox for Kafka. */
@NullMarked
package dev.eda.benchmarks.modulithkafka;

import org.jspecify.annotations.NullMarked;
