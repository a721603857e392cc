/** Works a source's tables out in batch, without the job. */
@NullMarked
package dev.refinery.batch.source;

import org.jspecify.annotations.NullMarked;
