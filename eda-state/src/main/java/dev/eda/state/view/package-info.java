/** Folds events into a repository, and saves snapshots of it. */
@NullMarked
package dev.eda.state.view;

import org.jspecify.annotations.NullMarked;
