/** Renders a project as resources for the Flink Kubernetes Operator. */
@NullMarked
package dev.refinery.k8s;

import org.jspecify.annotations.NullMarked;
