/** Keeps the sources' topics filled from files and databases. */
@NullMarked
package dev.refinery.supervisor.ingest;

import org.jspecify.annotations.NullMarked;
