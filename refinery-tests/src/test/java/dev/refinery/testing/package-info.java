/** Fixtures that run the real product and read what it wrote. */
@NullMarked
package dev.refinery.testing;

import org.jspecify.annotations.NullMarked;
