/** Adds planned SQL to a streaming job. */
@NullMarked
package dev.refinery.runtime.sql;

import org.jspecify.annotations.NullMarked;
