/** A project's {@code refinery.yaml} and SQL as validated, immutable values. */
@NullMarked
package dev.refinery.model;

import org.jspecify.annotations.NullMarked;
