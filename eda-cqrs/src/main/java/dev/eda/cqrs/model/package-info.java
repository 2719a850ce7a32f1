/** What the annotations on the application's classes say, and how their handlers are called. */
@NullMarked
package dev.eda.cqrs.model;

import org.jspecify.annotations.NullMarked;
