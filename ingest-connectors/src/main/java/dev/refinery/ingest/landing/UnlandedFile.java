package dev.refinery.ingest.landing;

import java.time.Instant;
import java.util.Optional;

/**
 * A file that has not landed as it is now.
 *
 * @param since when it last changed
 * @param refusal why a run would refuse it, if it is the next to land and could be tried
 */
public record UnlandedFile(String name, Instant since, Optional<String> refusal) {}
