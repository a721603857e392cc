/** The operators that follow tables from commit to commit. */
@NullMarked
package dev.refinery.runtime.follow;

import org.jspecify.annotations.NullMarked;
