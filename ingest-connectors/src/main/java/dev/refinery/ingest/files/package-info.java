/** Finds a source's files, checks them and lands each in its topic once. */
@NullMarked
package dev.refinery.ingest.files;

import org.jspecify.annotations.NullMarked;
