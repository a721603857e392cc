/** Reading sources' topics, with every offset accounted for. */
@NullMarked
package dev.refinery.job.kafka;

import org.jspecify.annotations.NullMarked;
