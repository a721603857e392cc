/** The job jar, the archive, and a clone that builds itself. */
@NullMarked
package dev.refinery.dist;

import org.jspecify.annotations.NullMarked;
