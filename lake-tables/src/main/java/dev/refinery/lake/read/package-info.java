/** Reading a table at a snapshot, and the difference between two. */
@NullMarked
package dev.refinery.lake.read;

import org.jspecify.annotations.NullMarked;
