/** The queries of TPC-H and TPC-DS as tables, against DuckDB. */
@NullMarked
package dev.refinery.tpc;

import org.jspecify.annotations.NullMarked;
