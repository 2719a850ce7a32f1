/** The beans of eda-cqrs. */
@NullMarked
package dev.eda.cqrs.autoconfigure;

import org.jspecify.annotations.NullMarked;
