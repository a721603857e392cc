package dev.refinery.schemas;

import org.jspecify.annotations.Nullable;

/** Records that are JSON objects as they stand. */
final class JsonFormat implements RecordFormat {
  @Override
  public Content open(byte @Nullable [] key, byte @Nullable [] value, Landing landing) {
    return value == null
        ? new Content.Tombstone()
        : new Content.Row(new Document(value, landing.encoding(), null));
  }
}
