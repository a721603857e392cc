package dev.refinery.schemas;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Records that are JSON objects as they stand, with the types of the file that they came from. */
final class JsonFormat implements RecordFormat {
  private final DeclaredTypes declared = new DeclaredTypes();

  @Override
  public Content open(byte @Nullable [] key, byte @Nullable [] value, Landing landing) {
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
