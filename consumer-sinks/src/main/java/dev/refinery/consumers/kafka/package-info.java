/** Published topics, of phase 1 and of consumers. */
@NullMarked
package dev.refinery.consumers.kafka;

import org.jspecify.annotations.NullMarked;
