/** Works expressions out. A value is right, or a {@link dev.refinery.sql.scalar.RowFailure}. */
@NullMarked
package dev.refinery.sql.scalar;

import org.jspecify.annotations.NullMarked;
