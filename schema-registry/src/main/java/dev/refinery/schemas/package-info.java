/**
 * Infers a source's columns from its records, and decodes records into those columns.
 *
 * <p>{@code SchemaInference} and {@code RecordDecoder} both go through one {@code RecordReader}:
 *
 * <ol>
 *   <li>A {@code RecordFormat} restates the record as a JSON {@code Document}: {@code JsonFormat},
 *       {@code Avro*}, or {@code Debezium*} with {@code Connect*}.
 *   <li>The {@code DocumentReader} walks it along the {@code SourceFields}, and the {@code
 *       ScalarReader} converts each value. {@code FlatReader} is a short cut past both.
 *   <li>{@code Growth} notes what the columns lack. Inference keeps that as {@code Evidence}, from
 *       which {@code ColumnLayout} makes the new columns.
 * </ol>
 *
 * <p>The message of a decoder's {@code Fault} is stored with the reject, so it is a stored format.
 */
@NullMarked
package dev.refinery.schemas;

import org.jspecify.annotations.NullMarked;
