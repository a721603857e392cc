package dev.refinery.job.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import dev.refinery.job.ReadingOrder;
import dev.refinery.job.TestSources;
import dev.refinery.job.keyed.RowEvent.Kind;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.model.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A Debezium key's row and warnings equal a replay of all its records at every barrier, however the
 * partitions interleave, and whether or not the job resumes from its tables in between.
 */
class EventRulesTest {
  private static final List<String> LARGE = List.of("a", "b");
  private static final int PARTITIONS = 3;
  private static final int SEEDS = 15_000;

  /** Its offset is unique, and is the value of each large column that it has. */
  private record Sent(
      Kind kind,
      Long seq,
      List<String> lacks,
      long time,
      Long micros,
      int partition,
      long offset,
      boolean creates) {
    Sent(
        Kind kind,
        Long seq,
        List<String> lacks,
        long time,
        Long micros,
        int partition,
        long offset) {
      this(kind, seq, lacks, time, micros, partition, offset, false);
    }

    Kind refined() {
      return !creates ? kind : kind == Kind.ROW ? Kind.CREATE : Kind.REJECTED_CREATE;
    }

    long level() {
      return seq == null ? -1 : seq;
    }

    boolean isAfter(Sent other) {
      return partition == other.partition && offset > other.offset;
    }
  }

  private static final Comparator<Sent> POSITION =
      Comparator.comparingLong(Sent::time)
          .thenComparingInt(Sent::partition)
          .thenComparingLong(Sent::offset);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyBarrierEqualsAReplay(boolean ordered) {
    SourcePlan plan = plan(ordered);
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      List<Sent> arriving = ReadingOrder.random(sent(random, ordered), Sent::partition, random);
      Job job = new Job(plan);
      for (int read = 1; read <= arriving.size(); read++) {
        job.receive(arriving.get(read - 1));
        if (read == arriving.size() || random.nextInt(3) == 0) {
          job.barrier();
          List<Sent> seen = arriving.subList(0, read);
          if (random.nextBoolean()) {
            job.resumeFromTables(random);
          }
          assertThat(job.row())
              .as("seed %d: %s", seed, seen)
              .isEqualTo(ordered ? byRank(seen) : replayed(seen));
          assertThat(job.warned).as("seed %d: %s", seed, seen).isEqualTo(warned(seen));
        } else if (random.nextBoolean()) {
          job.drain();
        }
      }
    }
  }

  @Test
  void aKeyKeepsOnlyTheEventsThatMatter() {
    Job job = new Job(plan(true));
    job.receive(new Sent(Kind.ROW, 0L, List.of(), 0, 1L, 0, 0));
    for (long i = 1; i <= 100; i++) {
      job.receive(new Sent(Kind.ROW, i, LARGE, i, 1L, 0, i));
    }
    job.barrier();
    assertThat(job.row()).containsExactly(100L, 0L, 0L);
    assertThat(job.held).hasSize(2);

    for (long i = 101; i <= 200; i++) {
      job.receive(new Sent(Kind.REJECTED, null, List.of(), i, 1L, 0, i));
    }
    job.barrier();
    assertThat(job.held).hasSize(3);

    job.receive(new Sent(Kind.DELETE, null, List.of(), 201, 1L, 0, 201));
    job.barrier();
    assertThat(job.held).extracting(RowEvent::kind).containsExactly(Kind.SPENT_ROW, Kind.DELETE);
    assertThat(job.held).allMatch(event -> event.row().isNullAt(2) && event.row().isNullAt(3));

    job.receive(new Sent(Kind.TRUNCATE, null, List.of(), 202, 1L, 0, 202));
    job.barrier();
    assertThat(job.held).isEmpty();
  }

  /** What {@link EventWriter} does for one key, without Flink and Iceberg. */
  private static final class Job {
    private final SourcePlan plan;
    private final RowEvents events;
    private final EventRules rules;
    private final List<RowEvent> buffer = new ArrayList<>();
    private final Set<Long> warned = new TreeSet<>();
    private List<RowEvent> held = List.of();
    private List<RowEvent> truncates = List.of();

    Job(SourcePlan plan) {
      this.plan = plan;
      events = new RowEvents(plan);
      rules = new EventRules(plan);
    }

    void receive(Sent sent) {
      Function<String, Long> value =
          column -> sent.kind == Kind.ROW && !sent.lacks.contains(column) ? sent.offset : null;
      GenericRowData row =
          GenericRowData.of(
              1L,
              sent.seq,
              value.apply("a"),
              value.apply("b"),
              sent.partition,
              sent.offset,
              null,
              null,
              null,
              TimestampData.fromEpochMillis(sent.time),
              sent.micros == null
                  ? null
                  : TimestampData.fromEpochMillis(0, sent.micros.intValue() * 1000));
      RowEvent event = events.read(RowEvents.toRow(sent.refined(), row, sent.lacks));
      if (sent.kind == Kind.TRUNCATE) {
        drain();
        truncates = EventRules.withTruncate(truncates, event);
      } else {
        buffer.add(event);
      }
    }

    void drain() {
      if (!buffer.isEmpty()) {
        barrier();
      }
    }

    void barrier() {
      List<RowEvent> history = rules.settled(EventRules.sorted(Iterables.concat(held, buffer)));
      EventRules.doubts(history, truncates).stream()
          .map(EventRules.Doubt::event)
          .map(RowEvent::position)
          .filter(buffer.stream().map(RowEvent::position).toList()::contains)
          .forEach(at -> warned.add(at.offset()));
      held = rules.needed(history, truncates);
      buffer.clear();
    }

    void resumeFromTables(Random random) {
      GenericRowData row = rules.row(held);
      List<RowData> stored = new ArrayList<>();
      if (row != null) {
        stored.add(RowEvents.fromStored(plan.columns(), plan).apply(row));
      }
      held.stream()
          .filter(event -> !rules.isShownBy(row, event))
          .map(RowEvent::row)
          .map(RowEvents.fromStored(RowEvents.columns(plan), plan))
          .forEach(stored::add);
      Collections.shuffle(stored, random);
      held =
          EventRules.sorted(
              stored.stream().map(each -> events.read((GenericRowData) each)).toList());
    }

    /** The winner's offset and its large values; empty while the key is deleted. */
    List<Object> row() {
      GenericRowData row = rules.row(held);
      return row == null
          ? List.of()
          : Arrays.asList(row.getField(5), row.getField(2), row.getField(3));
    }
  }

  /** Without order_by, each record is applied to the row that those before it have left. */
  private static List<Object> replayed(List<Sent> seen) {
    List<Object> row = List.of();
    for (Sent sent : spared(seen)) {
      List<Object> next = new ArrayList<>(List.of(sent.offset));
      for (String column : LARGE) {
        Object stored = row.isEmpty() ? null : row.get(next.size());
        next.add(sent.lacks.contains(column) ? stored : Long.valueOf(sent.offset));
      }
      row = sent.kind == Kind.DELETE ? List.of() : next;
    }
    return row;
  }

  /** A create has followed it in its partition, with nothing but rejects in between. */
  private static boolean isFinal(Sent delete, List<Sent> seen) {
    return delete.kind == Kind.DELETE
        && seen.stream()
            .filter(sent -> sent.isAfter(delete) && (sent.creates || sent.kind != Kind.REJECTED))
            .findFirst()
            .filter(Sent::creates)
            .isPresent();
  }

  private static List<Object> byRank(List<Sent> seen) {
    List<Sent> spared = spared(seen);
    for (Sent delete : spared(seen)) {
      if (isFinal(delete, seen)) {
        spared.removeIf(sent -> POSITION.compare(sent, delete) <= 0);
      }
    }
    ToLongFunction<Sent> level =
        sent ->
            sent.kind == Kind.ROW
                ? sent.level()
                : spared.stream().filter(sent::isAfter).mapToLong(Sent::level).max().orElse(-1);
    List<Sent> ranked =
        spared.stream()
            .sorted(Comparator.comparingLong(level).thenComparing(POSITION).reversed())
            .toList();
    if (ranked.isEmpty() || ranked.get(0).kind == Kind.DELETE) {
      return List.of();
    }
    Sent winner = ranked.get(0);
    Predicate<Sent> deleted =
        sent ->
            spared.stream()
                .anyMatch(other -> other.kind == Kind.DELETE && POSITION.compare(other, sent) >= 0);
    List<Object> row = new ArrayList<>(List.of(winner.offset));
    for (String column : LARGE) {
      row.add(
          ranked.stream()
              .filter(
                  sent ->
                      !sent.lacks.contains(column) && (sent.equals(winner) || !deleted.test(sent)))
              .map(Sent::offset)
              .findFirst()
              .orElse(null));
    }
    return row;
  }

  private static List<Sent> spared(List<Sent> seen) {
    Comparator<Sent> time =
        Comparator.comparingLong(Sent::time)
            .thenComparing(Sent::micros, Comparator.nullsLast(Long::compare));
    List<Sent> spared = new ArrayList<>(seen);
    spared.removeIf(sent -> sent.kind == Kind.REJECTED);
    for (Sent cut : seen) {
      if (cut.kind == Kind.TRUNCATE) {
        spared.removeIf(
            sent ->
                sent.partition == cut.partition
                    ? sent.offset <= cut.offset
                    : time.compare(sent, cut) < 0);
      }
    }
    spared.sort(POSITION);
    return spared;
  }

  private static Set<Long> warned(List<Sent> seen) {
    Set<Long> warned = new TreeSet<>();
    boolean[] stored = new boolean[PARTITIONS];
    Multimap<Integer, String> outdated = HashMultimap.create();
    for (Sent sent : seen) {
      if (sent.kind == Kind.REJECTED) {
        LARGE.stream()
            .filter(column -> !sent.lacks.contains(column))
            .forEach(column -> outdated.put(sent.partition, column));
        continue;
      }
      if (sent.lacks.stream()
          .anyMatch(
              column ->
                  !stored[sent.partition] || outdated.containsEntry(sent.partition, column))) {
        warned.add(sent.offset);
      }
      outdated.removeAll(sent.partition);
      stored[sent.partition] = sent.kind == Kind.ROW;
    }
    return warned;
  }

  private static List<Sent> sent(Random random, boolean ordered) {
    List<Sent> sent = new ArrayList<>();
    long[] time = new long[PARTITIONS];
    int partitions = 1 + random.nextInt(PARTITIONS);
    for (int offset = 0, count = 1 + random.nextInt(12); offset < count; offset++) {
      int partition = random.nextInt(partitions);
      time[partition] += random.nextInt(3);
      int dice = random.nextInt(13);
      Kind kind =
          dice == 0
              ? Kind.TRUNCATE
              : dice <= 2 ? Kind.DELETE : dice <= 5 ? Kind.REJECTED : Kind.ROW;
      sent.add(
          new Sent(
              kind,
              kind != Kind.ROW || random.nextInt(5) == 0 ? null : Long.valueOf(random.nextInt(4)),
              LARGE.stream().filter(column -> dice > 2 && random.nextBoolean()).toList(),
              time[partition],
              random.nextInt(5) == 0 ? null : Long.valueOf(random.nextInt(3)),
              partition,
              offset,
              ordered && dice > 2 && random.nextInt(3) == 0));
    }
    return sent;
  }

  private static SourcePlan plan(boolean ordered) {
    LogicalType number = new BigIntType();
    return TestSources.keyedById(
        Source.Format.DEBEZIUM_JSON,
        ordered ? "seq" : null,
        false,
        RowType.of(
            new LogicalType[] {number, number, number, number},
            new String[] {"id", "seq", "a", "b"}));
  }
}
