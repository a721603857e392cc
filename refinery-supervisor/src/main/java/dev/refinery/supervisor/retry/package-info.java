/** When and how work that has failed is tried again. */
@NullMarked
package dev.refinery.supervisor.retry;

import org.jspecify.annotations.NullMarked;
