/** What the steps of SQL share: failing rows, state, and the emitting of changes. */
@NullMarked
package dev.refinery.runtime.operator;

import org.jspecify.annotations.NullMarked;
