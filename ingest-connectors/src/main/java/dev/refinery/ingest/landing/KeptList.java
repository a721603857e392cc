package dev.refinery.ingest.landing;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import dev.refinery.ingest.files.FoundFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The lake's list of a source's landed files. The {@link Ledger} is ahead of it for a moment after
 * each landing, but Kafka may lose the ledger's entries, or the records that they stand for.
 */
final class KeptList {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** An entry, whose records all lie before the offset {@code end}. */
  record Listed(String entry, long end) {}

  /** A stored format. It accounts for the records before the offset {@code end}. */
  record Stored(long end, Map<String, Listed> files) {}

  private final Archive archive;
  private Stored stored;

  KeptList(Archive archive) {
    this.archive = archive;
    stored = archive.list().map(KeptList::parse).orElse(new Stored(0, Map.of()));
  }

  private static Stored parse(byte[] list) {
    try {
      return JSON.readValue(list, Stored.class);
    } catch (IOException cutShortByACrash) {
      return new Stored(0, Map.of());
    }
  }

  /** The ledger's entries, with those that it has lost, and in doubt where records may be lost. */
  Map<String, LedgerEntry> complete(Map<String, LedgerEntry> ledger) {
    Archive.Extent extent = archive.extent();
    Map<String, LedgerEntry> archived = new HashMap<>();
    Map<String, LedgerEntry> entries = new HashMap<>();
    // Retention takes a topic's oldest records first, so the ledger has all since any that it has.
    boolean ledgerReachesBack = false;
    for (Map.Entry<String, Listed> file : stored.files().entrySet()) {
      LedgerEntry entry = LedgerEntry.parse(file.getValue().entry()).orElseThrow();
      ledgerReachesBack |= entry.equals(ledger.get(file.getKey()));
      if (file.getValue().end() <= extent.archived()) {
        archived.put(file.getKey(), entry);
      }
      entries.put(file.getKey(), entry.doubted());
    }
    entries.putAll(archived);
    if (!ledgerReachesBack) {
      Map<String, Long> newest = new HashMap<>();
      archive.forEach(
          stored.end(),
          null,
          record -> {
            if (!ledger.containsKey(record.file())
                && newest.merge(record.file(), record.offset(), Math::max) == record.offset()) {
              entries.put(record.file(), LedgerEntry.inDoubt(Lineage.stated(record).orElse("")));
            }
          });
    }
    ledger.forEach(
        (name, entry) -> {
          boolean holds = !extent.hasGap() || entry.equals(archived.get(name));
          entries.put(name, holds ? entry : entry.doubted());
        });
    return entries;
  }

  /**
   * The same for a caller that may not have the ledger. Until the lake has a list, a file with
   * records and a copy there is taken to have landed.
   */
  Map<String, LedgerEntry> estimate(
      Map<String, LedgerEntry> ledger, List<FoundFile> files, SeenFiles seen) {
    Map<String, LedgerEntry> entries = complete(ledger);
    for (FoundFile file : stored.files().isEmpty() ? files : List.<FoundFile>of()) {
      LedgerEntry entry = entries.get(file.name());
      try {
        if (entry != null && entry.isInDoubt() && archive.hasCopy(seen.sha256(file), file.path())) {
          entries.put(file.name(), new LedgerEntry(seen.sha256(file), 0, "", "", 0, false, ""));
        }
      } catch (IOException e) {
        // It is refused when its turn comes.
      }
    }
    return entries;
  }

  /** Takes all of the source's entries, once they are committed. */
  void keep(Map<String, LedgerEntry> entries) {
    Map<String, Listed> files = new TreeMap<>();
    Supplier<Long> end = Suppliers.memoize(() -> archive.extent().end());
    entries.forEach(
        (name, entry) -> {
          Listed before = stored.files().get(name);
          String text = entry.text();
          files.put(
              name,
              before != null && before.entry().equals(text) ? before : new Listed(text, end.get()));
        });
    if (!files.equals(stored.files())) {
      Stored now = new Stored(end.get(), files);
      try {
        archive.keepList(JSON.writeValueAsBytes(now));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      stored = now;
    }
  }
}
