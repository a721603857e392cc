/** Sets Flink up and hands it jobs, in this process or on a cluster. */
@NullMarked
package dev.refinery.cli.flink;

import org.jspecify.annotations.NullMarked;
