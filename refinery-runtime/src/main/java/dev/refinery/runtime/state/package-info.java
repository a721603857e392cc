/**
 * The state of a job's steps: sorted bytes, which all the steps of a subtask keep in one RocksDB.
 */
@NullMarked
package dev.refinery.runtime.state;

import org.jspecify.annotations.NullMarked;
