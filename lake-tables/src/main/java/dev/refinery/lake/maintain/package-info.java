/** Keeping tables healthy: compaction, expiry and clean-up. */
@NullMarked
package dev.refinery.lake.maintain;

import org.jspecify.annotations.NullMarked;
