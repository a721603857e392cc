package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.CheckedFile;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.landing.LandingReport.Kind;
import dev.refinery.model.Advice;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * A new or changed file, and what it lands.
 *
 * @param entry what the ledger then says of it
 * @param replaces whether it voids all earlier records with its name
 * @param voids the offsets of the earlier records that it voids, in order
 * @param outgrown the hash of an earlier content that this one begins with, whose copy can go
 * @param notes in sentences that follow the file's name
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PlannedLanding(
    CheckedFile checked,
    LedgerEntry entry,
    Rows rows,
    boolean replaces,
    long[] voids,
    Optional<String> outgrown,
    List<Advice> notes)
    implements Decision {

  /** The rows that land, by their numbers in the file. */
  record Rows(long count, LongPredicate includes) {
    static Rows after(long row, CheckedFile checked) {
      return new Rows(checked.rows() - row, number -> number > row);
    }

    static Rows at(BitSet indexes) {
      return new Rows(indexes.cardinality(), number -> indexes.get(Math.toIntExact(number - 1)));
    }
  }

  PlannedLanding(CheckedFile checked, LedgerEntry entry, Rows rows) {
    this(checked, entry, rows, false, new long[0], Optional.empty(), List.of());
  }

  @Override
  public FoundFile file() {
    return checked.file();
  }

  String name() {
    return file().name();
  }

  boolean isWhole() {
    return rows.count() == checked.rows();
  }

  /** Empty for a file whose rows have all landed before, of which only the entry is new. */
  Optional<Kind> kind() {
    if (replaces || voids.length > 0) {
      return Optional.of(Kind.REPLACEMENT);
    } else if (isWhole()) {
      return Optional.of(Kind.WHOLE);
    }
    return rows.count() > 0 ? Optional.of(Kind.PART) : Optional.empty();
  }

  /** Passes each record that lands. */
  void read(BiConsumer<FileRecord, LandingHeaders> action) throws IOException {
    if (rows.count() > 0) {
      checked.read(
          (record, landing) -> {
            if (rows.includes().test(Objects.requireNonNull(landing.row()))) {
              action.accept(record, landing);
            }
          });
    }
  }

  List<Advice> advice() {
    return Stream.concat(
            notes.stream().map(note -> note.after(name())),
            kind().isPresent() ? checked.advice().stream() : Stream.empty())
        .toList();
  }
}
