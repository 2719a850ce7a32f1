/** The saga application, which also takes the requests. */
@NullMarked
package dev.eda.samples.bank.transfers;

import org.jspecify.annotations.NullMarked;
