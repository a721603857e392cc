/** The figures, as JSON, a table and a chart. */
@NullMarked
package dev.refinery.bench.report;

import org.jspecify.annotations.NullMarked;
