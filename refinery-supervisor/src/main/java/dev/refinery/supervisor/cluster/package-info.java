/** Runs a project on a Flink cluster. */
@NullMarked
package dev.refinery.supervisor.cluster;

import org.jspecify.annotations.NullMarked;
