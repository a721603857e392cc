/** Data files: writing new ones, and choosing those to compact. */
@NullMarked
package dev.refinery.lake.files;

import org.jspecify.annotations.NullMarked;
