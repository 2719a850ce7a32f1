/** The query application. */
@NullMarked
package dev.eda.samples.bank.statements;

import org.jspecify.annotations.NullMarked;
