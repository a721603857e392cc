/** Published topics, of pure tables and of consumers. */
@NullMarked
package dev.refinery.consumers.kafka;

import org.jspecify.annotations.NullMarked;
