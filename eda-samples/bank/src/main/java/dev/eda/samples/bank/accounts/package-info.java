/** The command application. */
@NullMarked
package dev.eda.samples.bank.accounts;

import org.jspecify.annotations.NullMarked;
