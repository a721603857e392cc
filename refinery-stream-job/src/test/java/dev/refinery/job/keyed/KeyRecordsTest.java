package dev.refinery.job.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.job.TestSources;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.model.Source;
import dev.refinery.rows.RowFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** The winner of a key depends neither on the order of merging, nor on a resume from tables. */
class KeyRecordsTest {
  private static final RowType DATA =
      RowType.of(
          new LogicalType[] {new BigIntType(), new BigIntType()}, new String[] {"id", "seq"});
  private static final SourcePlan SOURCE =
      TestSources.keyedById(Source.Format.JSON, "seq", false, DATA);
  private static final RowFormat ROWS = new RowFormat(SOURCE.columns());

  private record Event(RowKind kind, Long seq, long time, int partition, long offset) {}

  @Test
  void anyOrderOfArrivalGivesTheWinnerOfTheRule() {
    for (int seed = 0; seed < 5000; seed++) {
      Random random = new Random(seed);
      List<Event> events = events(random);
      List<Event> shuffled = new ArrayList<>(events);
      Collections.shuffle(shuffled, random);

      assertThat(winner(merge(rows(shuffled))))
          .as("seed %d: %s", seed, events)
          .isEqualTo(byTheRule(events));
    }
  }

  @Test
  void theTableAndItsTombstonesHoldAllThatTheFutureNeeds() {
    Tombstones tombstones = new Tombstones(SOURCE);
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed);
      List<Event> events = events(random);
      int stored = 1 + random.nextInt(events.size());
      KeyRecords before = merge(rows(events.subList(0, stored)));
      List<RowData> resumed = new ArrayList<>();
      // After a crash between two commits, the table is behind its tombstones, or both are ahead of
      // the log.
      int logged = random.nextInt(stored + 1);
      int inTable = random.nextBoolean() ? logged : stored;
      KeyRecords.Best row = inTable == 0 ? null : merge(rows(events.subList(0, inTable))).winner();
      if (row != null) {
        resumed.add(row.row());
      }
      Tombstones.Note note = Tombstones.noteOf(before);
      if (note != null) {
        resumed.addAll(
            Tombstones.records(Tombstones.columns(SOURCE), SOURCE)
                .apply(tombstones.toRow(before, note)));
      }

      resumed.addAll(rows(events.subList(logged, events.size())));
      Collections.shuffle(resumed, random);

      assertThat(winner(merge(resumed)))
          .as("seed %d, stored %d: %s", seed, stored, events)
          .isEqualTo(byTheRule(events));
    }
  }

  private static List<Event> events(Random random) {
    List<Event> events = new ArrayList<>();
    long[] time = new long[3];
    for (int offset = 0, count = 1 + random.nextInt(8); offset < count; offset++) {
      int partition = random.nextInt(3);
      time[partition] += random.nextInt(3);
      RowKind kind =
          List.of(
                  RowKind.INSERT,
                  RowKind.INSERT,
                  RowKind.INSERT,
                  NewestPerKey.DELETE,
                  NewestPerKey.TOMBSTONE,
                  NewestPerKey.TOMBSTONE)
              .get(random.nextInt(6));
      Long seq =
          kind == NewestPerKey.TOMBSTONE || random.nextInt(5) == 0
              ? null
              : Long.valueOf(random.nextInt(3));
      events.add(new Event(kind, seq, time[partition], partition, offset));
    }
    return events;
  }

  /** The offset of the key's row, or -1 while it is deleted. */
  private static long byTheRule(List<Event> events) {
    ToLongFunction<Event> own = event -> event.seq() == null ? -1 : event.seq();
    ToLongFunction<Event> level =
        event ->
            event.kind() != NewestPerKey.TOMBSTONE
                ? own.applyAsLong(event)
                : events.stream()
                    .filter(e -> e.partition() == event.partition() && e.offset() <= event.offset())
                    .mapToLong(own)
                    .max()
                    .orElseThrow();
    Event winner =
        Collections.max(
            events,
            Comparator.comparingLong(level)
                .thenComparingLong(Event::time)
                .thenComparingInt(Event::partition)
                .thenComparingLong(Event::offset));
    return winner.kind() == RowKind.INSERT ? winner.offset() : -1;
  }

  private static List<RowData> rows(List<Event> events) {
    return events.stream()
        .<RowData>map(
            e ->
                GenericRowData.ofKind(
                    e.kind(),
                    1L,
                    e.seq(),
                    e.partition(),
                    e.offset(),
                    null,
                    null,
                    null,
                    TimestampData.fromEpochMillis(e.time())))
        .toList();
  }

  private static KeyRecords merge(List<RowData> rows) {
    return rows.stream()
        .map(row -> KeyRecords.of(row, ROWS.pack(row), row.getRowKind(), Position.of(row, 2)))
        .reduce((a, b) -> a.merge(b, SOURCE.order()))
        .orElseThrow();
  }

  private static long winner(KeyRecords records) {
    return records.winner() == null ? -1 : records.winner().position().offset();
  }
}
