/** Rows and their changes, as steps exchange, gather and keep them. */
@NullMarked
package dev.refinery.rows;

import org.jspecify.annotations.NullMarked;
