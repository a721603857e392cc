/** Splits a file into records, with one reader for each format. It knows no broker. */
@NullMarked
package dev.refinery.ingest.formats;

import org.jspecify.annotations.NullMarked;
