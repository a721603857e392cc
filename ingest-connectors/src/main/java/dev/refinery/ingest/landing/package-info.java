/** Decides what each file lands, and lands it in its source's topic once. */
@NullMarked
package dev.refinery.ingest.landing;

import org.jspecify.annotations.NullMarked;
