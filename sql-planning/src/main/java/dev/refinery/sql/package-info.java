/** Checks users' SQL, plans it for streams, and runs its batch twin. */
@NullMarked
package dev.refinery.sql;

import org.jspecify.annotations.NullMarked;
