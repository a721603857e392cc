package dev.refinery.ingest.files;

import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.Source;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;

/** What earlier rounds of landing found out, so that a file that is as it was is not read again. */
final class SeenFiles {
  private record Hashed(FoundFile file, String sha256) {}

  private record Refused(FoundFile file, RowType columns, String reason) {}

  private final Map<String, Hashed> hashesByName = new HashMap<>();
  private final Map<Source, Refused> refusals = new HashMap<>();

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
