/** Reading tables at a snapshot, and following them from commit to commit. */
@NullMarked
package dev.refinery.lake.read;

import org.jspecify.annotations.NullMarked;
