/** Random changes through real Kafka, with every commit compared with an independent oracle. */
@NullMarked
package dev.refinery.property;

import org.jspecify.annotations.NullMarked;
