package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.CheckedFile;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.FileRecords;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.ingest.landing.Archive.Landed;
import dev.refinery.ingest.landing.compare.FingerprintList;
import dev.refinery.ingest.landing.compare.Fingerprints;
import dev.refinery.model.FileInput;
import dev.refinery.model.Source;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The records that some changed files have landed. One reading of the archive serves them all. */
final class EarlierRecords {
  /** Those of one file that are not void. */
  static final class OfFile {
    private LongStream.Builder found = LongStream.builder();
    private long[] offsets = new long[0];
    private long start = -1;
    private long lastRow;
    private int first;
    private final FingerprintList prints = new FingerprintList();

    /** In order, from the last content that landed whole. Earlier ones only lie beside it. */
    FingerprintList prints() {
      return prints;
    }

    long offset(int print) {
      return offsets[first + print];
    }

    /** Their offsets in order, with those that lie beside the content. */
    LongStream offsets() {
      return Arrays.stream(offsets);
    }

    /** The row of its file that the last of them was. */
    long lastRow() {
      return lastRow;
    }

    /** Whether the archive has the start of the content, and so all since. */
    boolean hasStart() {
      return start >= 0;
    }

    private void note(Landed record, boolean isCurrent) {
      if (Objects.equals(record.landing().row(), 1L) && Lineage.isOfWhole(record)) {
        start = Math.max(start, record.offset());
      }
      if (isCurrent) {
        found.add(record.offset());
      }
    }

    private void sort() {
      offsets = found.build().sorted().toArray();
      found = LongStream.builder();
      first = (int) offsets().filter(offset -> offset < start).count();
    }
  }

  private final Archive archive;
  private final Map<String, OfFile> byLineage = new HashMap<>();
  private final @Nullable Set<String> names;
  private final Fingerprints fingerprints;

  EarlierRecords(
      Source source, FileInput input, Map<FoundFile, LedgerEntry> changed, Archive archive) {
    this.archive = archive;
    changed.forEach((file, entry) -> byLineage.put(entry.lineageOr(file.name()), new OfFile()));
    names =
        changed.values().stream().allMatch(entry -> entry.lineage().isEmpty())
            ? changed.keySet().stream().map(FoundFile::name).collect(Collectors.toSet())
            : null;
    Predicate<Landed> current = archive.current();
    SchemaInference first = new SchemaInference(source, archive.columns());
    SchemaInference settled =
        first.settle(
            inference -> {
              forEach(
                  (record, file) -> {
                    boolean isCurrent = current.test(record);
                    if (isCurrent) {
                      inference.observe(record.key(), record.value(), record.landing());
                    }
                    if (inference.equals(first)) {
                      file.note(record, isCurrent);
                    }
                  });
              inference.spellings().recall(archive.proofs());
              changed.keySet().forEach(file -> observe(file, input, inference));
            });
    byLineage.values().forEach(OfFile::sort);
    fingerprints = new Fingerprints(source, settled);
    forEach(this::addPrint);
  }

  private static void observe(FoundFile file, FileInput input, SchemaInference inference) {
    try {
      FileRecords.open(file.path(), input, inference.spellings())
          .forEach(
              read -> inference.observe(read.key(), read.value(), read.landing(file.name(), 1)));
    } catch (IOException | Refusal e) {
      // It is refused when its turn comes.
    }
  }

  private void addPrint(Landed record, OfFile file) {
    int index = Arrays.binarySearch(file.offsets, record.offset());
    if (index >= file.first) {
      LandingHeaders landing = record.landing();
      file.prints.set(index - file.first, fingerprints.of(record.key(), record.value(), landing));
      if (index == file.offsets.length - 1) {
        file.lastRow = Objects.requireNonNullElse(landing.row(), 0L);
      }
    }
  }

  private void forEach(BiConsumer<Landed, OfFile> action) {
    archive.forEach(
        0,
        names,
        record -> {
          OfFile file = byLineage.get(Lineage.of(record));
          if (file != null) {
            action.accept(record, file);
          }
        });
  }

  OfFile of(String lineage) {
    return Objects.requireNonNull(byLineage.get(lineage));
  }

  /** The fingerprints of a changed file's new content. */
  FingerprintList printsOf(CheckedFile checked) throws IOException {
    FingerprintList prints = new FingerprintList();
    checked.read((read, landing) -> prints.add(fingerprints.of(read.key(), read.value(), landing)));
    return prints;
  }

  /** The key of the record at an offset, for a message. */
  String keyAt(long offset) {
    StringBuilder key = new StringBuilder();
    archive.forEach(
        offset,
        names,
        record -> {
          if (record.offset() == offset) {
            key.append(fingerprints.keyOf(record.key(), record.value(), record.landing()));
          }
        });
    return key.toString();
  }
}
