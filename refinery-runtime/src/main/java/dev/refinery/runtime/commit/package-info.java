/** The committer, which turns checkpoints into commits. */
@NullMarked
package dev.refinery.runtime.commit;

import org.jspecify.annotations.NullMarked;
