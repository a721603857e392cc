/** Writes a version in the SQL of Spark and Trino. */
@NullMarked
package dev.refinery.sql.engines;

import org.jspecify.annotations.NullMarked;
