/** Tests an aggregate or a saga without an application. */
@NullMarked
package dev.eda.cqrs.test;

import org.jspecify.annotations.NullMarked;
