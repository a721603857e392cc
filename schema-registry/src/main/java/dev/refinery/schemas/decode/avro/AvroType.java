package dev.refinery.schemas.decode.avro;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;

/**
 * What an Avro type becomes.
 *
 * @param columns how many columns it declares, itself included
 */
record AvroType(LogicalType declared, long columns, Restater restater) {
  /** Reads one value and spells it as {@code Document} says. */
  interface Restater {
    void restate(AvroInput in, JsonGenerator out) throws IOException, Fault;
  }

  static AvroType scalar(LogicalType declared, Restater restater) {
    return new AvroType(declared, 1, restater);
  }

  /** Whether it can only ever be null or empty, which makes no column. */
  boolean isBlank() {
    return declared instanceof NullType;
  }
}
