/** Hands jobs to Flink, and watches them. */
@NullMarked
package dev.refinery.supervisor.flink;

import org.jspecify.annotations.NullMarked;
