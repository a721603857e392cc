/** Runs a project on a Flink cluster. */
@NullMarked
package dev.refinery.cli.cluster;

import org.jspecify.annotations.NullMarked;
