/** The client of a schema registry. */
@NullMarked
package dev.refinery.schemas.registry;

import org.jspecify.annotations.NullMarked;
