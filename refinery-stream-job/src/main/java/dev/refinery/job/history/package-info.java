/**
 * Keeps all versions of each key. {@code HistoryWriter} writes by {@code KeyHistory}, and {@code
 * BatchHistory} checks it.
 */
@NullMarked
package dev.refinery.job.history;

import org.jspecify.annotations.NullMarked;
