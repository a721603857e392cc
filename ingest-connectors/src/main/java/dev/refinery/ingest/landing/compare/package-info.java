/** Compares a changed file's records with those that it has landed, by their hashes. */
@NullMarked
package dev.refinery.ingest.landing.compare;

import org.jspecify.annotations.NullMarked;
