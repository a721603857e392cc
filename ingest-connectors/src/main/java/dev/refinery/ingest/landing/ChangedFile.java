package dev.refinery.ingest.landing;

import com.google.common.base.Ascii;
import dev.refinery.ingest.files.CheckedFile;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.ingest.landing.PlannedLanding.Rows;
import dev.refinery.ingest.landing.compare.Comparison;
import dev.refinery.ingest.landing.compare.Comparison.Difference;
import dev.refinery.ingest.landing.compare.FingerprintList;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Redelivery;
import dev.refinery.model.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A known name with new content, or with content that may be new. */
final class ChangedFile {
  private static final long[] NO_OFFSETS = {};
  private static final Advice REPLACES =
      AdviceCode.REPLACED_FILE.of("replaces its earlier content.");

  private final boolean keyed;
  private final Redelivery redelivery;
  private final CheckedFile checked;
  private final LedgerEntry last;
  private final LedgerEntry next;
  private final Archive archive;
  private final Supplier<EarlierRecords> earlier;
  private boolean hasGrown;

  ChangedFile(
      Source source,
      FileInput input,
      CheckedFile checked,
      LedgerEntry last,
      LedgerEntry next,
      Archive archive,
      Supplier<EarlierRecords> earlier) {
    this.keyed = source.keyed();
    this.redelivery = input.redelivery();
    this.checked = checked;
    this.last = last;
    this.next = next;
    this.archive = archive;
    this.earlier = earlier;
  }

  /** Refuses new content, where that takes no reading of it. */
  static void requireAllowed(FileInput input, @Nullable LedgerEntry last) {
    if (input.redelivery() == Redelivery.REFUSE
        && last != null
        && last.records() > 0
        && !last.isInDoubt()) {
      throw refusal();
    }
  }

  private static Refusal refusal() {
    return new Refusal(
        "it has landed before with other content. Restore it and deliver the new rows under a"
            + " new name, or under \"files\" set \"redelivery: replace\" to swap its rows for"
            + " the new ones, or \"redelivery: append\" to keep both.");
  }

  /** The archive is read only where the entry and the file's bytes do not tell enough. */
  PlannedLanding plan() throws IOException {
    boolean landsWhole = last.isEmpty() || (!keyed && !last.isInDoubt());
    if (redelivery == Redelivery.REPLACE) {
      return landsWhole && last.lineage().isEmpty() ? replacingAll() : compare(false);
    } else if (last.isEmpty() || (landsWhole && redelivery == Redelivery.APPEND)) {
      return landing(Rows.after(0, checked));
    }
    Optional<FilePrefix> landed =
        last.isInDoubt() ? Optional.empty() : FilePrefix.of(checked.file(), last, archive);
    hasGrown = landed.isPresent();
    boolean wasCut = landed.filter(FilePrefix::cutsLine).isPresent();
    boolean onlyGrew = hasGrown && !wasCut && checked.rows() >= last.records();
    // The new rows may show that the earlier ones meant other dates or numbers.
    return onlyGrew && !checked.records().provesNewSpelling()
        ? landing(Rows.after(last.records(), checked))
        : compare(wasCut);
  }

  private PlannedLanding compare(boolean wasCut) throws IOException {
    EarlierRecords.OfFile landed = earlier.get().of(last.lineageOr(checked.file().name()));
    FingerprintList before = landed.prints();
    boolean expired = !last.isEmpty() && !landed.hasStart() && archive.hasExpired();
    if (expired && !(keyed && redelivery == Redelivery.APPEND)) {
      return withoutEarlierRecords();
    } else if (landed.offsets().findAny().isEmpty() && !expired) {
      return landing(Rows.after(0, checked));
    }
    FingerprintList now = earlier.get().printsOf(checked);
    long[] cut = wasCut ? withdrawCutRecord(landed, now) : NO_OFFSETS;
    Comparison comparison = new Comparison(before, now);
    if (keyed && redelivery != Redelivery.REFUSE) {
      if (redelivery == Redelivery.CHANGES) {
        requireEveryKey(comparison, landed);
      }
      Difference difference = comparison.byKey();
      return redelivery == Redelivery.REPLACE
          ? replacing(landed, difference)
          : completing(difference.landing(), cut, expired);
    }
    Optional<BitSet> growth =
        comparison.growth().filter(added -> added.isEmpty() || redelivery == Redelivery.CHANGES);
    if (growth.isPresent()) {
      return completing(growth.get(), cut, false);
    } else if (redelivery == Redelivery.REPLACE) {
      BitSet all = new BitSet();
      all.set(0, now.size());
      return replacing(landed, new Difference(all, new BitSet()));
    } else if (redelivery == Redelivery.APPEND) {
      return landing(Rows.after(0, checked));
    }
    throw refusal();
  }

  private PlannedLanding withoutEarlierRecords() {
    if (redelivery == Redelivery.APPEND) {
      return landing(Rows.after(0, checked));
    } else if (redelivery == Redelivery.REPLACE && last.lineage().isEmpty()) {
      return replacingAll();
    }
    throw new Refusal(
        "it has landed before, and `retain` has let those records expire, so what has changed"
            + " cannot be told. Restore it and deliver the new rows under a new name, or under"
            + " \"files\" set \"redelivery: append\" to land it beside its earlier rows"
            + (last.lineage().isEmpty() ? ", or \"redelivery: replace\" to swap them." : "."));
  }

  /** The offset of the record that was made of half a line, if the whole line gives another. */
  private long[] withdrawCutRecord(EarlierRecords.OfFile landed, FingerprintList now) {
    FingerprintList before = landed.prints();
    int index = before.size() - 1;
    if (landed.lastRow() != last.records()
        || (last.records() <= now.size()
            && now.get((int) last.records() - 1).equals(before.get(index)))) {
      return NO_OFFSETS;
    }
    before.removeLast();
    return new long[] {landed.offset(index)};
  }

  private void requireEveryKey(Comparison comparison, EarlierRecords.OfFile landed) {
    int[] lost = comparison.lostKeys();
    if (lost.length > 0) {
      throw new Refusal(
          ("it has landed before with the key %s%s, for which it has no valid row now. If it is"
                  + " still being written, run again later. Otherwise restore such rows, or under"
                  + " \"files\" set \"redelivery: replace\" to remove them from the table, or"
                  + " \"redelivery: append\" to keep them.")
              .formatted(
                  Ascii.truncate(earlier.get().keyAt(landed.offset(lost[0])), 200, "..."),
                  lost.length == 1 ? "" : " and " + (lost.length - 1) + " more"));
    }
  }

  private PlannedLanding planned(Rows rows, boolean replaces, long[] voids, List<Advice> notes) {
    Optional<String> outgrown = hasGrown ? Optional.of(last.sha256()) : Optional.empty();
    return new PlannedLanding(checked, next, rows, replaces, voids, outgrown, notes);
  }

  private PlannedLanding landing(Rows rows) {
    return planned(rows, false, NO_OFFSETS, notes(rows));
  }

  private List<Advice> notes(Rows rows) {
    return rows.count() == 0 && checked.rows() > 0 && !last.isInDoubt()
        ? List.of(AdviceCode.SAME_ROWS.of("has changed, but has no new or changed row."))
        : List.of();
  }

  private PlannedLanding completing(BitSet indexes, long[] cut, boolean expired) {
    Rows rows = Rows.at(indexes);
    List<Advice> notes = new ArrayList<>();
    if (cut.length > 0) {
      notes.add(
          AdviceCode.COMPLETED_ROW.of(
              "had landed with half of row %d, which the whole row replaces."
                  .formatted(last.records())));
    }
    if (expired) {
      notes.add(
          AdviceCode.EXPIRED_ROWS.of(
              "has rows whose records have expired from the raw table, so they land as new."));
    }
    return planned(rows, false, cut, notes.isEmpty() ? notes(rows) : notes);
  }

  private PlannedLanding replacingAll() {
    return planned(Rows.after(0, checked), true, NO_OFFSETS, List.of(REPLACES));
  }

  private PlannedLanding replacing(EarlierRecords.OfFile landed, Difference difference) {
    long[] staying = difference.staying().stream().mapToLong(landed::offset).toArray();
    Rows rows = Rows.at(difference.landing());
    if (staying.length == 0 && rows.count() == checked.rows() && last.lineage().isEmpty()) {
      return replacingAll();
    }
    long[] voids =
        landed.offsets().filter(offset -> Arrays.binarySearch(staying, offset) < 0).toArray();
    return planned(rows, false, voids, voids.length > 0 ? List.of(REPLACES) : notes(rows));
  }
}
