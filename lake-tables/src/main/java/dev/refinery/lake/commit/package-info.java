/** Turning checkpoints into commits, and finding the checkpoint that fits the tables. */
@NullMarked
package dev.refinery.lake.commit;

import org.jspecify.annotations.NullMarked;
