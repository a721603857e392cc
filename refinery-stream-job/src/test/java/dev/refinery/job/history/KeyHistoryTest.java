package dev.refinery.job.history;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.job.ReadingOrder;
import dev.refinery.job.TestSources;
import dev.refinery.job.history.HistoryEvent.Kind;
import dev.refinery.job.history.HistoryOracle.Revision;
import dev.refinery.job.history.HistoryOracle.Sent;
import dev.refinery.job.keyed.CurrentRow;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.model.Source;
import dev.refinery.rows.Codec;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.record.ChangeTimes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A key's history equals the oracle at every barrier, however the partitions interleave, and
 * whether or not the job resumes from its tables in between.
 */
class KeyHistoryTest {
  private static final int PARTITIONS = 3;
  private static final int SEEDS = 1500;

  enum Order {
    KAFKA,
    NUMBER,
    TIME
  }

  @ParameterizedTest
  @CsvSource({
    "JSON, KAFKA",
    "JSON, NUMBER",
    "JSON, TIME",
    "DEBEZIUM_JSON, KAFKA",
    "DEBEZIUM_JSON, NUMBER",
    "DEBEZIUM_JSON, TIME"
  })
  void everyBarrierEqualsTheOracle(Source.Format format, Order order) {
    Shape shape = new Shape(format, order);
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      List<Sent> arriving =
          ReadingOrder.random(sent(format, order, random), Sent::partition, random);
      Job job = new Job(shape);
      List<RowData> trusted = new ArrayList<>();
      for (int read = 1; read <= arriving.size(); read++) {
        RowData event = shape.event(arriving.get(read - 1));
        job.receive(event);
        trusted.add(event);
        if (read == arriving.size() || random.nextInt(3) == 0) {
          job.barrier();
          List<Sent> seen = arriving.subList(0, read);
          List<Revision> expected =
              new HistoryOracle(order != Order.KAFKA, order != Order.NUMBER, seen).revisions();
          Supplier<String> about = describe(seed, seen);
          assertThat(job.shown()).as(about).isEqualTo(expected);
          assertThat(shape.inBatch(trusted)).as(about).isEqualTo(expected);
          assertAgreesWithTheSource(shape, seen, expected, about);
          if (random.nextBoolean()) {
            trusted = job.stored(random);
            job = new Job(shape);
            trusted.forEach(job::receive);
          }
        }
      }
    }
  }

  private static Supplier<String> describe(int seed, List<Sent> seen) {
    return () -> "seed " + seed + ": " + seen;
  }

  /** Revisions never overlap, and the open one is the row of the source's table. */
  private static void assertAgreesWithTheSource(
      Shape shape, List<Sent> seen, List<Revision> revisions, Supplier<String> about) {
    for (int i = 1; i < revisions.size(); i++) {
      assertThat(revisions.get(i - 1).to()).as(about).isLessThanOrEqualTo(revisions.get(i).from());
    }
    boolean truncated =
        seen.stream()
            .anyMatch(sent -> sent.kind() == Kind.TRUNCATE || sent.kind() == Kind.CREATED_ROW);
    if (shape.order == Order.KAFKA
        || !truncated
        || seen.stream().map(Sent::partition).distinct().count() == 1) {
      assertThat(revisions.stream().filter(it -> it.to() == null).map(Revision::offset).toList())
          .as(about)
          .isEqualTo(shape.current(seen).stream().toList());
    }
  }

  @Test
  void aChangeCostsLittleHoweverLongTheHistoryIs() {
    Shape shape = new Shape(Source.Format.DEBEZIUM_JSON, Order.NUMBER);
    Job job = new Job(shape);
    int count = 20_000;
    for (long i = 0; i < count; i++) {
      job.receive(shape.event(new Sent(Kind.ROW, 2 * (count - i), false, 0, 0, null, 0, i)));
    }
    job.barrier();
    long offset = count;
    for (Long seq : Arrays.asList(3L, count + 1L, 3L * count, null)) {
      job.accesses = 0;
      Kind kind = seq == null ? Kind.TRUNCATE : Kind.ROW;
      job.receive(shape.event(new Sent(kind, seq, false, offset, 0, null, 0, offset++)));
      job.barrier();
      assertThat(job.accesses).as("order_by %s", seq).isBetween(1, 100);
    }
    assertThat(job.shown()).hasSize(count + 3).noneMatch(revision -> revision.to() == null);
  }

  @Test
  void aRevisionThatIsDeliveredAgainIsKeptOnce() {
    Shape shape = new Shape(Source.Format.JSON, Order.NUMBER);
    Job job = new Job(shape);
    for (long i = 0; i < 100; i++) {
      job.receive(shape.event(new Sent(Kind.ROW, i % 2, false, i, 0, null, 0, i)));
      job.barrier();
    }
    assertThat(job.shown())
        .containsExactly(new Revision(98, 98L, 0L, 1L), new Revision(99, 99L, 1L, null));
    assertThat(job.nodes).hasSize(2);
    assertThat(job.notes).isEmpty();
  }

  @Test
  void checkpointsGetNoneOfTheSourcesDefinition() throws IOException {
    Shape shape = new Shape(Source.Format.DEBEZIUM_JSON, Order.NUMBER);
    byte[] formats = InstantiationUtil.serializeObject(List.of(shape.entries, shape.heads));
    assertThat(new String(formats, UTF_8)).doesNotContain(Source.class.getName());
  }

  /** A source with the columns id, seq and value. */
  private static final class Shape {
    private static final int OFFSET = 4;

    private final Order order;
    private final SourcePlan source;
    private final HistoryPlan plan;
    private final HistoryEvents events;
    private final WholeHistory batch;
    private final HistoryEntry.Format entries;
    private final HistoryHead.Format heads;

    Shape(Source.Format format, Order order) {
      this.order = order;
      LogicalType number = new BigIntType();
      source =
          TestSources.keyedById(
              format,
              order == Order.KAFKA ? null : "seq",
              true,
              RowType.of(
                  new LogicalType[] {
                    number, order == Order.TIME ? new TimestampType(6) : number, number
                  },
                  new String[] {"id", "seq", "value"}));
      plan = new HistoryPlan(source);
      events = new HistoryEvents(plan);
      batch = new WholeHistory(plan);
      entries = new HistoryEntry.Format(plan);
      heads = new HistoryHead.Format(plan);
    }

    /** As the {@code RecordProcessor} gives it. */
    GenericRowData refined(Sent sent) {
      GenericRowData row = new GenericRowData(source.hasEvents() ? 10 : 9);
      Object[] values = {
        1L,
        order == Order.TIME && sent.seq() != null ? RowValues.fromMicros(sent.seq()) : sent.seq(),
        sent.isRow() && !sent.lacks() ? sent.offset() : null,
        sent.partition(),
        sent.offset(),
        RowValues.fromMicros(sent.micros()),
        null,
        null,
        TimestampData.fromEpochMillis(sent.millis())
      };
      IntStream.range(0, values.length).forEach(i -> row.setField(i, values[i]));
      if (source.hasEvents()) {
        RowEvent.Kind kind =
            sent.kind() == Kind.CREATED_ROW
                ? RowEvent.Kind.CREATE
                : RowEvent.Kind.valueOf(sent.kind().name());
        return RowEvents.toRow(kind, row, sent.lacks() ? List.of("value") : List.of());
      } else if (sent.kind() != Kind.ROW) {
        row.setRowKind(sent.kind() == Kind.DELETE ? NewestPerKey.TOMBSTONE : NewestPerKey.DELETE);
      }
      return row;
    }

    RowData event(Sent sent) {
      Long made = sent.transaction() == null ? null : sent.micros();
      return events
          .fromRefined(refined(sent), new ChangeTimes(null, made, sent.transaction()))
          .orElseThrow();
    }

    /** The offset of the key's row, by the rules of the source's own writer. */
    Optional<Long> current(List<Sent> seen) {
      List<GenericRowData> spared =
          seen.stream()
              .filter(sent -> sent.kind() != Kind.TRUNCATE)
              .filter(sent -> seen.stream().noneMatch(cut -> cut.truncates(sent)))
              .map(this::refined)
              .toList();
      return CurrentRow.of(source, spared).map(row -> row.getLong(OFFSET));
    }

    List<Revision> inBatch(List<RowData> rows) {
      Map<Boolean, List<HistoryEvent>> byKind =
          rows.stream()
              .map(row -> events.read((GenericRowData) row))
              .collect(Collectors.partitioningBy(event -> event.kind() == Kind.TRUNCATE));
      return revisions(batch.revisions(byKind.get(false), byKind.get(true)));
    }

    static List<Revision> revisions(Collection<RowData> rows) {
      return rows.stream()
          .map(
              row ->
                  new Revision(
                      row.getLong(OFFSET),
                      number(row, 2),
                      number(row, row.getArity() - 2),
                      number(row, row.getArity() - 1)))
          .sorted(Comparator.comparing(Revision::from, Comparator.nullsFirst(Long::compare)))
          .toList();
    }

    private static Long number(RowData row, int column) {
      Object value = ((GenericRowData) row).getField(column);
      return value instanceof TimestampData time
          ? Long.valueOf(RowValues.toMicros(time))
          : (Long) value;
    }
  }

  /** What {@link HistoryWriter} does for one key, without Flink and Iceberg. */
  private static final class Job implements KeyHistory.Tables, StoredTree.Store<HistoryEntry> {
    private final Shape shape;
    private final KeyHistory history;
    private final Map<Long, StoredTree.Node<HistoryEntry>> nodes = new HashMap<>();
    private final Map<Long, RowData> revisions = new HashMap<>();
    private final Map<Long, RowData> notes = new HashMap<>();
    private final List<HistoryEvent> truncates = new ArrayList<>();
    private final List<HistoryEvent> buffer = new ArrayList<>();
    private HistoryHead head = HistoryHead.EMPTY;
    private long nextId;
    private int accesses;

    Job(Shape shape) {
      this.shape = shape;
      history = new KeyHistory(shape.plan, this, this, truncates);
    }

    void receive(RowData row) {
      HistoryEvent event = shape.events.read((GenericRowData) row);
      if (event.kind() != Kind.TRUNCATE) {
        buffer.add(event);
        return;
      }
      if (!buffer.isEmpty()) {
        barrier();
      }
      truncates.add(event);
      addNote(row);
    }

    void barrier() {
      head = throughBytes(history.apply(head, buffer), shape.heads);
      buffer.clear();
    }

    List<Revision> shown() {
      return Shape.revisions(revisions.values());
    }

    /** The events that its tables stand for, as the spool gives them. */
    List<RowData> stored(Random random) {
      List<RowData> stored = new ArrayList<>();
      revisions.values().stream()
          .map(shape.events.fromStored(shape.plan.columns()))
          .forEach(stored::add);
      notes.values().stream()
          .map(shape.events.fromStored(shape.plan.eventColumns()))
          .forEach(stored::add);
      Collections.shuffle(stored, random);
      stored.sort(
          Comparator.comparingInt((RowData row) -> row.getInt(Shape.OFFSET - 1))
              .thenComparingLong(row -> row.getLong(Shape.OFFSET)));
      return stored;
    }

    @Override
    public long replaceRow(long id, RowData before, RowData after) {
      if (before != null) {
        assertThat(Shape.revisions(List.of(revisions.remove(id))))
            .isEqualTo(Shape.revisions(List.of(before)));
      }
      if (after == null) {
        return NO_ROW;
      }
      revisions.put(nextId, after);
      return nextId++;
    }

    @Override
    public long addNote(RowData event) {
      notes.put(nextId, event);
      return nextId++;
    }

    @Override
    public void removeNote(long id, RowData event) {
      assertThat(notes.remove(id)).isNotNull();
    }

    @Override
    public StoredTree.Node<HistoryEntry> get(long id) {
      accesses++;
      return nodes.get(id);
    }

    @Override
    public void set(long id, StoredTree.Node<HistoryEntry> node) {
      accesses++;
      nodes.compute(id, (key, old) -> node == null ? null : throughBytes(node, shape.entries));
    }

    private static <T> T throughBytes(T value, Codec<T> type) {
      try {
        DataOutputSerializer out = new DataOutputSerializer(128);
        type.write(value, out);
        return type.read(new DataInputDeserializer(out.getCopyOfBuffer()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static List<Sent> sent(Source.Format format, Order order, Random random) {
    List<Sent> sent = new ArrayList<>();
    long[] millis = new long[PARTITIONS];
    int partitions = 1 + random.nextInt(PARTITIONS);
    for (int offset = 0, count = 1 + random.nextInt(14); offset < count; offset++) {
      int partition = random.nextInt(partitions);
      millis[partition] += random.nextInt(3);
      int dice = random.nextInt(10);
      Kind rare = format.isDebezium() ? Kind.TRUNCATE : Kind.DELETED_ROW;
      boolean creates = format.isDebezium() && order != Order.KAFKA && dice > 6;
      Kind kind =
          dice == 0 ? rare : dice <= 2 ? Kind.DELETE : creates ? Kind.CREATED_ROW : Kind.ROW;
      boolean hasSeq = kind != Kind.DELETE && kind != Kind.TRUNCATE && random.nextInt(6) > 0;
      sent.add(
          new Sent(
              kind,
              hasSeq ? Long.valueOf(2L * random.nextInt(6)) : null,
              format.isDebezium() && dice > 2 && random.nextBoolean(),
              millis[partition],
              (order == Order.KAFKA ? 1000 : 1) * (2 * millis[partition] + random.nextInt(3)),
              format.isDebezium() && random.nextInt(4) > 0 ? "t" + random.nextInt(2) : null,
              partition,
              offset));
    }
    return sent;
  }
}
