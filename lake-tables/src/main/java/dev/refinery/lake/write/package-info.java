/**
 * One subtask's files of a table: rows by id, position deletes and compaction, and the reports from
 * which the committer makes snapshots.
 */
@NullMarked
package dev.refinery.lake.write;

import org.jspecify.annotations.NullMarked;
