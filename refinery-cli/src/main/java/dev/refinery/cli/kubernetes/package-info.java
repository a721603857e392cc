/** Renders a project as resources for the Flink Kubernetes Operator. */
@NullMarked
package dev.refinery.cli.kubernetes;

import org.jspecify.annotations.NullMarked;
