/** The tables and columns that SQL may read. */
@NullMarked
package dev.refinery.sql.schema;

import org.jspecify.annotations.NullMarked;
