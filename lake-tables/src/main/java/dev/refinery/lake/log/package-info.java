/**
 * A job's {@code CommitLog}, which has a {@code Commit} for each cut. Its properties hold the
 * {@code ControlChannel} and the {@code ReadClaims}.
 */
@NullMarked
package dev.refinery.lake.log;

import org.jspecify.annotations.NullMarked;
