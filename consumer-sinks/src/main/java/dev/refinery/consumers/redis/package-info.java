/** Destinations of the type {@code redis}. */
@NullMarked
package dev.refinery.consumers.redis;

import org.jspecify.annotations.NullMarked;
