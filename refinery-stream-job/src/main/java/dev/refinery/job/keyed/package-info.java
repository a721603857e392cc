/**
 * Keeps the newest row of each key. {@code NewestPerKey} writes by {@code KeyRecords}; for
 * Debezium's events, {@code EventWriter} writes by {@code EventRules}.
 */
@NullMarked
package dev.refinery.job.keyed;

import org.jspecify.annotations.NullMarked;
