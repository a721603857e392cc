/** The embedded schema registry. */
@NullMarked
package dev.refinery.local.registry;

import org.jspecify.annotations.NullMarked;
