/** Finds a source's files, and reads them as they would land, without Kafka. */
@NullMarked
package dev.refinery.ingest.files;

import org.jspecify.annotations.NullMarked;
