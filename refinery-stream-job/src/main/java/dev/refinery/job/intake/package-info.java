/**
 * Takes records in. {@code Intake} reads the {@code Backlog} and then Kafka, fills the raw table,
 * and has a {@code Refiner} make rows and rejects.
 */
@NullMarked
package dev.refinery.job.intake;

import org.jspecify.annotations.NullMarked;
