/** Keeps each destination at its job's newest commit. */
@NullMarked
package dev.refinery.supervisor.destination;

import org.jspecify.annotations.NullMarked;
