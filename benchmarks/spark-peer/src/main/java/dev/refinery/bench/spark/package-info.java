/** What runs on Spark: a peer, and the reader whose scans are timed. */
@NullMarked
package dev.refinery.bench.spark;

import org.jspecify.annotations.NullMarked;
