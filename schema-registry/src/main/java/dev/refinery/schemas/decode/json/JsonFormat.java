package dev.refinery.schemas.decode.json;

import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Records that are JSON objects as they stand, with the types of the file that they came from. */
public final class JsonFormat implements RecordFormat {
  private final DeclaredTypes declared = new DeclaredTypes();

  @Override
  public Content open(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    if (value == null) {
      return new Content.Tombstone();
    }
    ByteBuffer types = landing.types();
    try {
      return new Content.Row(
          new Document(value, landing.encoding(), types == null ? null : declared.read(types)));
    } catch (Fault fault) {
      return fault.asContent();
    }
  }
}
