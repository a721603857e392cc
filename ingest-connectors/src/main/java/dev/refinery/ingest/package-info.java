/** Creates a project's topics and lands its files in them, each once. */
@NullMarked
package dev.refinery.ingest;

import org.jspecify.annotations.NullMarked;
