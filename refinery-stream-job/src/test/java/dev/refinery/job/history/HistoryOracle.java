package dev.refinery.job.history;

import dev.refinery.job.history.HistoryEvent.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules of a history, as its page states them, over one key's records. */
record HistoryOracle(boolean ordered, boolean byTime, List<Sent> seen) {
  /**
   * A record. Its offset is unique, and is its value unless it {@code lacks} that.
   *
   * @param seq its order_by; in microseconds where that is a time
   * @param millis its partition's highest timestamp so far
   * @param micros the event's time
   * @param transaction null where the record names none
   */
  record Sent(
      Kind kind,
      Long seq,
      boolean lacks,
      long millis,
      long micros,
      String transaction,
      int partition,
      long offset) {
    boolean isRow() {
      return isRevision() || kind == Kind.DELETED_ROW;
    }

    boolean isRevision() {
      return kind == Kind.ROW || kind == Kind.CREATED_ROW;
    }

    boolean truncates(Sent other) {
      return kind == Kind.TRUNCATE
          && (partition == other.partition ? offset > other.offset : millis > other.millis);
    }
  }

  record Revision(long offset, Long value, Long from, Long to) {}

  private static final Comparator<Long> NULL_LOWEST = Comparator.nullsFirst(Long::compare);
  private static final Comparator<Sent> POSITION =
      Comparator.comparingLong(Sent::millis)
          .thenComparingInt(Sent::partition)
          .thenComparingLong(Sent::offset);

  HistoryOracle {
    List<Sent> all = seen;
    seen =
        all.stream().filter(row -> all.stream().noneMatch(it -> replaces(it, row, all))).toList();
  }

  /** Whether a create, right after its key's delete, takes the place of an earlier row. */
  private static boolean replaces(Sent create, Sent row, List<Sent> all) {
    List<Sent> before =
        all.stream()
            .filter(it -> it.partition == create.partition && it.offset < create.offset)
            .filter(it -> it.kind != Kind.TRUNCATE)
            .toList();
    return create.kind == Kind.CREATED_ROW
        && row.isRow()
        && before.contains(row)
        && before.get(before.size() - 1).kind == Kind.DELETE
        && NULL_LOWEST.compare(row.seq, create.seq) >= 0;
  }

  List<Revision> revisions() {
    List<Sent> rows = new ArrayList<>();
    for (Sent row : seen.stream().filter(Sent::isRow).sorted(rank()).toList()) {
      if (rows.stream().allMatch(lower -> truncatesBetween(row, lower).isEmpty())) {
        rows.add(row);
      }
    }
    List<Revision> revisions = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      Long from = start(rows, i);
      List<Long> ends = new ArrayList<>();
      for (Sent closer : closers(rows, i)) {
        ends.add(Collections.max(Arrays.asList(from, byTime ? closer.micros : null), NULL_LOWEST));
      }
      boolean replaced = false;
      if (i + 1 < rows.size()) {
        ends.add(start(rows, i + 1));
        replaced = Objects.equals(from, start(rows, i + 1));
      }
      if (rows.get(i).isRevision() && !replaced && !ends.contains(null)) {
        Long to = ends.stream().min(Long::compare).orElse(null);
        revisions.add(new Revision(rows.get(i).offset, value(rows, i), from, to));
      }
    }
    return revisions;
  }

  private Comparator<Sent> rank() {
    return Comparator.comparing(this::level, NULL_LOWEST).thenComparing(POSITION);
  }

  private Long level(Sent sent) {
    return seen.stream()
        .filter(
            other ->
                sent.kind == Kind.DELETE
                    ? other.partition == sent.partition && other.offset < sent.offset
                    : other.equals(sent))
        .map(Sent::seq)
        .filter(seq -> ordered && seq != null)
        .max(Long::compare)
        .orElse(null);
  }

  private Long start(List<Sent> rows, int i) {
    Sent row = rows.get(i);
    if (ordered) {
      return row.seq;
    } else if (i == 0) {
      return row.micros;
    }
    Sent before = rows.get(i - 1);
    boolean same =
        row.micros == before.micros
            && row.transaction != null
            && row.transaction.equals(before.transaction)
            && row.isRevision()
            && before.isRevision()
            && closers(rows, i - 1).isEmpty();
    return same ? start(rows, i - 1) : Math.max(row.micros, start(rows, i - 1) + 1);
  }

  private Long value(List<Sent> rows, int i) {
    if (!rows.get(i).lacks) {
      return rows.get(i).offset;
    }
    return i > 0 && closers(rows, i - 1).isEmpty() ? value(rows, i - 1) : null;
  }

  private List<Sent> closers(List<Sent> rows, int i) {
    Sent row = rows.get(i);
    Sent next = i + 1 < rows.size() ? rows.get(i + 1) : null;
    Optional<Sent> delete =
        seen.stream()
            .filter(sent -> sent.kind == Kind.DELETE && POSITION.compare(sent, row) > 0)
            .filter(sent -> rank().compare(sent, row) > 0 && truncatesBetween(sent, row).isEmpty())
            .filter(sent -> next == null || rank().compare(sent, next) < 0)
            .min(rank());
    return Stream.concat(delete.stream(), truncatesBetween(row, next).stream()).toList();
  }

  private List<Sent> truncatesBetween(Sent earlier, Sent later) {
    return seen.stream()
        .filter(cut -> cut.truncates(earlier) && (later == null || !cut.truncates(later)))
        .toList();
  }
}
