/** Reads a project's files into the model, and shows problems at their places in them. */
@NullMarked
package dev.refinery.model.yaml;

import org.jspecify.annotations.NullMarked;
