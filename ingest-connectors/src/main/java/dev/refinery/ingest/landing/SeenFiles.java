package dev.refinery.ingest.landing;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.Source;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** What earlier rounds of landing found out, so that a file that is as it was is not read again. */
final class SeenFiles {
  private record Hashed(FoundFile file, String sha256, FoundFile.@Nullable Content content) {}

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
      known = new Hashed(file, file.sha256(), null);
      hashesByName.put(file.name(), known);
    }
    return known.sha256();
  }

  /** Takes the hash on trust. */
  void assume(FoundFile file, String sha256) {
    hashesByName.put(file.name(), new Hashed(file, sha256, null));
  }

  FoundFile.Content content(FoundFile file) throws IOException {
    String sha256 = sha256(file);
    FoundFile.Content content = requireNonNull(hashesByName.get(file.name())).content();
    if (content == null) {
      content = file.content(sha256);
      hashesByName.put(file.name(), new Hashed(file, sha256, content));
    }
    return content;
  }

  /** Why the file was refused, if neither it nor the source's columns have changed since. */
  Optional<String> refusal(Source source, FoundFile file, Supplier<RowType> columns) {
    return Optional.ofNullable(refusals.get(source))
        .filter(known -> known.file().equals(file) && known.columns().equals(columns.get()))
        .map(Refused::reason);
  }

  void refused(Source source, FoundFile file, Supplier<RowType> columns, Refusal refusal) {
    if (!refusal.mayPass()) {
      refusals.put(source, new Refused(file, columns.get(), refusal.reason()));
    }
  }
}
