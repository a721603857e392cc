package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FoundFile;
import com.google.common.collect.Maps;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.Source;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;

/** What earlier rounds of landing found out, so that a file that is as it was is not read again. */
final class SeenFiles {
  private record Hashed(FoundFile file, String sha256) {}

  private record Refused(FoundFile file, RowType columns, String reason) {}

  private final Map<String, Hashed> hashesByName = new HashMap<>();
  private final Map<Source, Refused> refusals = new HashMap<>();

  /** When each file that has landed was first found missing, by source. */
  private final Map<Source, Map<String, Instant>> missing = new HashMap<>();

  /** Takes all of the source's names that are missing now, and gives those missing for a time. */
  List<String> missingFor(Duration time, Source source, List<String> names) {
    Instant now = Instant.now();
    Map<String, Instant> before = missing.getOrDefault(source, Map.of());
    missing.put(source, Maps.toMap(names, name -> before.getOrDefault(name, now)));
    return names.stream()
        .filter(name -> !before.getOrDefault(name, now).plus(time).isAfter(now))
        .toList();
  }

  String sha256(FoundFile file) throws IOException {
    Hashed known = hashesByName.get(file.name());
    if (known == null || !known.file().equals(file)) {
      known = new Hashed(file, file.sha256());
      hashesByName.put(file.name(), known);
    }
    return known.sha256();
  }

  /** Refuses the file again if neither it nor the source's columns have changed since. */
  void requireNotRefused(Source source, FoundFile file, Supplier<RowType> columns) {
    Refused known = refusals.get(source);
    if (known != null && known.file().equals(file) && known.columns().equals(columns.get())) {
      throw new Refusal(known.reason());
    }
  }

  void refused(Source source, FoundFile file, Supplier<RowType> columns, Refusal refusal) {
    if (!refusal.mayPass()) {
      refusals.put(source, new Refused(file, columns.get(), refusal.reason()));
    }
  }
}
