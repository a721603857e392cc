/** Single values: their types, and the ways that numbers and times are written. */
@NullMarked
package dev.refinery.schemas.values;

import org.jspecify.annotations.NullMarked;
