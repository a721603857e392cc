/** Records in Avro, in Confluent's wire format. */
@NullMarked
package dev.refinery.schemas.decode.avro;

import org.jspecify.annotations.NullMarked;
