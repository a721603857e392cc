/** SQL as text. */
@NullMarked
package dev.refinery.sql.text;

import org.jspecify.annotations.NullMarked;
