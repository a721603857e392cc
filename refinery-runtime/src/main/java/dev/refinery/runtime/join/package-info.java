/** The join on equal columns, which replaces Flink's where there is no other condition. */
@NullMarked
package dev.refinery.runtime.join;

import org.jspecify.annotations.NullMarked;
