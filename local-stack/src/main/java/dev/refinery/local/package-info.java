/**
 * What a project runs on without a profile: a Kafka broker and an Iceberg catalog in its folder.
 */
@NullMarked
package dev.refinery.local;

import org.jspecify.annotations.NullMarked;
