/** The project's Iceberg catalog: table names, layouts and the log of commits. */
@NullMarked
package dev.refinery.lake;

import org.jspecify.annotations.NullMarked;
