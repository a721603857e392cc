package dev.refinery.schemas.decode;

import dev.refinery.model.Source;
import dev.refinery.schemas.decode.avro.AvroFormat;
import dev.refinery.schemas.decode.debezium.ConnectAvro;
import dev.refinery.schemas.decode.debezium.DebeziumFormat;
import dev.refinery.schemas.decode.json.JsonFormat;
import dev.refinery.schemas.record.RecordFormat;
import dev.refinery.schemas.record.WriterSchemas;

/** Chooses a source's {@link RecordFormat}. */
public final class RecordFormats {
  private RecordFormats() {}

  /** For records that name no schema of a registry, such as the rows of a file. */
  public static RecordFormat of(Source source) {
    return of(source, WriterSchemas.NONE);
  }

  public static RecordFormat of(Source source, WriterSchemas schemas) {
    return switch (source.format()) {
      case JSON -> new JsonFormat();
      case AVRO -> new AvroFormat(source, schemas);
      case DEBEZIUM_JSON -> new DebeziumFormat(source, null);
      case DEBEZIUM_AVRO -> new DebeziumFormat(source, new ConnectAvro(source, schemas));
    };
  }
}
