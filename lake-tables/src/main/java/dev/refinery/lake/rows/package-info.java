/** Flink's rows and messages: identity, keys, text and serialization. */
@NullMarked
package dev.refinery.lake.rows;

import org.jspecify.annotations.NullMarked;
