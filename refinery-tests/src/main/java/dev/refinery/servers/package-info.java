/** Servers for tests, on loopback: in containers, or from local programs. */
@NullMarked
package dev.refinery.servers;

import org.jspecify.annotations.NullMarked;
