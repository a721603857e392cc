/**
 * Decodes records into a source's columns.
 *
 * <p>Decoding and inference both go through one {@code RecordReader}:
 *
 * <ol>
 *   <li>A {@code RecordFormat} of {@code json}, {@code avro} or {@code debezium} restates the
 *       record as a JSON {@code Document}.
 *   <li>The {@code DocumentReader} walks it along the {@code SourceFields}, and the {@code
 *       ScalarReader} converts each value. {@code FlatReader} is a short cut past both.
 *   <li>{@code Growth} notes what the columns lack.
 * </ol>
 */
@NullMarked
package dev.refinery.schemas.decode;

import org.jspecify.annotations.NullMarked;
