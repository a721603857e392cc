package dev.refinery.schemas.decode.avro;

import dev.refinery.model.Source;
import dev.refinery.schemas.decode.json.JsonFormat;
import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import dev.refinery.schemas.record.WriterSchemas;
import org.jspecify.annotations.Nullable;

/** Records in Confluent's wire format. The rows of landed files are JSON, as in any source. */
public final class AvroFormat implements RecordFormat {
  private final WireFormat wire;
  private final RecordFormat landed = new JsonFormat();

  public AvroFormat(Source source, WriterSchemas schemas) {
    wire = new WireFormat(source, schemas);
  }

  @Override
  public Content open(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    try {
      if (value == null) {
        return key != null && WireFormat.isFramed(key)
            ? new Content.Delete(wire.read(WriterSchemas.Part.KEY, key))
            : new Content.Tombstone();
      }
      return landing.file() != null && !WireFormat.isFramed(value)
          ? landed.open(key, value, landing)
          : new Content.Row(wire.read(WriterSchemas.Part.VALUE, value));
    } catch (Fault fault) {
      return fault.asContent();
    }
  }
}
