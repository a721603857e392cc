package dev.refinery.schemas;

import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import org.jspecify.annotations.Nullable;

/**
 * Takes the format off a source's records. Decoding, inference and the check of a file all go
 * through it, so that they agree. Each thread needs its own.
 */
public interface RecordFormat {
  /** Never throws for bad input. */
  Content open(byte @Nullable [] key, byte @Nullable [] value, Landing landing);

  static RecordFormat of(Source source) {
    return switch (source.format()) {
      case JSON -> new JsonFormat();
      default ->
          throw RefineryException.invalid(
              source.place(), "source " + source.name() + " has a format that cannot be read.");
    };
  }
}
