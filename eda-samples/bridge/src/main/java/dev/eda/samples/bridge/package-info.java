/** A warehouse that takes orders from JMS and payments from SQS, and answers on both. */
@NullMarked
package dev.eda.samples.bridge;

import org.jspecify.annotations.NullMarked;
