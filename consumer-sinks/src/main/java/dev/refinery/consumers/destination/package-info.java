/** What all kinds of destination share: following a table, and comparing with it. */
@NullMarked
package dev.refinery.consumers.destination;

import org.jspecify.annotations.NullMarked;
