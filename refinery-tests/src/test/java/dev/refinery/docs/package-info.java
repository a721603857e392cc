/** The docs, replayed. */
@NullMarked
package dev.refinery.docs;

import org.jspecify.annotations.NullMarked;
