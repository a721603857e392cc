/** Servers that tests start from local programs, on loopback. */
@NullMarked
package dev.refinery.servers;

import org.jspecify.annotations.NullMarked;
