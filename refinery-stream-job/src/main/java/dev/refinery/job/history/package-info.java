/**
 * Keeps all revisions of each key. {@code HistoryWriter} writes by {@code KeyHistory}, and {@code
 * WholeHistory} checks it.
 */
@NullMarked
package dev.refinery.job.history;

import org.jspecify.annotations.NullMarked;
