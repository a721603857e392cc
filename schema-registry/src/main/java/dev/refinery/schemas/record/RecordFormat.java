package dev.refinery.schemas.record;

import org.jspecify.annotations.Nullable;

/**
 * Takes the format off a source's records. Decoding, inference and the check of a file all go
 * through it, so that they agree. Each thread needs its own.
 */
public interface RecordFormat {
  /** Never throws for bad input. */
  Content open(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing);
}
