/** Grows a source's columns to hold its records. */
@NullMarked
package dev.refinery.schemas.infer;

import org.jspecify.annotations.NullMarked;
