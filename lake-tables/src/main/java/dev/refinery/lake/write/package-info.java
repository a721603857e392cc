/** The table writer: data files, position deletes, and the index from keys to rows. */
@NullMarked
package dev.refinery.lake.write;

import org.jspecify.annotations.NullMarked;
