package dev.refinery.schemas.decode.avro;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A logical type that Avro itself does not know, such as one of Debezium's. */
public record AvroMeaning(LogicalType declared, Spelling spelling) {
  /** Is asked about every type in a schema but its unions, before Avro's own logical types. */
  public interface Finder {
    Finder NONE = schema -> null;

    /**
     * Null leaves the type to Avro's rules. Only scalars and records of them can have a meaning.
     */
    @Nullable AvroMeaning of(Schema schema);
  }

  /** Writes one JSON value, as {@code Document} spells the declared type. */
  public interface Spelling {
    /**
     * An {@link IllegalArgumentException} rejects the record with its message.
     *
     * @param value a Boolean, Integer, Long, Float, Double, String or byte[]; for a record, a map
     *     of those by field name
     */
    void write(Object value, JsonGenerator out) throws IOException;
  }
}
