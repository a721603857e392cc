package dev.refinery.schemas;

import dev.refinery.model.Source;
import org.jspecify.annotations.Nullable;

/**
 * Takes the format off a source's records. Decoding, inference and the check of a file all go
 * through it, so that they agree. Each thread needs its own.
 */
public interface RecordFormat {
  /** Never throws for bad input. */
  Content open(byte @Nullable [] key, byte @Nullable [] value, Landing landing);

  /** For records that name no schema of a registry, such as the rows of a file. */
  static RecordFormat of(Source source) {
    return of(source, WriterSchemas.NONE);
  }

  static RecordFormat of(Source source, WriterSchemas schemas) {
    return switch (source.format()) {
      case JSON -> new JsonFormat();
      case AVRO -> new AvroFormat(source, schemas);
      case DEBEZIUM_JSON -> new DebeziumFormat(source, null);
      case DEBEZIUM_AVRO -> new DebeziumFormat(source, new ConnectAvro(source, schemas));
    };
  }
}
