/** Spark, Trino and PyIceberg on the tables that Refinery writes. */
@NullMarked
package dev.refinery.engines;

import org.jspecify.annotations.NullMarked;
