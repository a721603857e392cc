package dev.refinery.bench.parts;

import java.nio.file.Path;
import java.time.Duration;

/**
 * What a run was asked for.
 *
 * @param home the {@code benchmarks} folder
 * @param streamSeconds how long freshness is measured
 * @param rounds how many commits or scans a median is taken over
 */
public record Settings(
    Path home, Path launcher, Path work, double scale, int streamSeconds, int rounds) {
  static final String HEAP = "-Xmx4g";

  /** Several times what the slowest contender needs for a load of this scale. */
  static Duration timeout(double scale) {
    return Duration.ofSeconds(Math.round(180 + 3_000 * scale));
  }
}
