/** Other people's Kafka clients, as producers and subscribers. */
@NullMarked
package dev.refinery.clients;

import org.jspecify.annotations.NullMarked;
