package dev.refinery.batch.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.trust.TrustedRows;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Pin;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.FieldPath;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.schema.Input;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** A source in a project's test, where its rows or its records are given and nothing is stored. */
public final class GivenSource {
  private GivenSource() {}

  /** One record: a row as JSON, or the delete of that row's key. */
  public record GivenRecord(String json, boolean deletes) {
    byte @Nullable [] key() {
      return deletes ? json.getBytes(UTF_8) : null;
    }

    byte @Nullable [] value() {
      return deletes ? null : json.getBytes(UTF_8);
    }
  }

  /** A source of JSON that takes any record and has no pins. */
  public static Source plain(String name, Place place) {
    return source(name, place, List.of());
  }

  /** One that takes any part of a row, and gives it the types that this source would. */
  public static Source lenient(Source source) {
    return source(
        source.name(),
        source.place(),
        source.pins().stream()
            .map(pin -> new Pin(pin.column(), pin.type(), false, pin.from(), pin.patterns()))
            .toList());
  }

  private static Source source(String name, Place place, List<Pin> pins) {
    return Source.plain(name, place, Source.Format.JSON, null, List.of(), pins);
  }

  /** The source's table as SQL sees it. It has no key if a column of that is missing. */
  public static Input table(String namespace, Source source, RowType dataColumns) {
    boolean keyed = has(dataColumns, source, source.key().stream());
    return unchecked(keyed ? source : source.withKey(List.of()), dataColumns).asInput(namespace);
  }

  /** Its history as SQL sees it, unless a column of the key or the order is missing. */
  public static Optional<Input> history(String namespace, Source source, RowType dataColumns) {
    Stream<String> needed =
        Stream.concat(source.key().stream(), Stream.ofNullable(source.orderBy()));
    return HistoryPlan.of(unchecked(source, dataColumns))
        .filter(any -> has(dataColumns, source, needed))
        .map(history -> history.asInput(namespace));
  }

  private static boolean has(RowType dataColumns, Source source, Stream<String> names) {
    RowType columns = unchecked(source, dataColumns).columns();
    return names.allMatch(name -> FieldPath.find(columns, name).isPresent());
  }

  private static SourcePlan unchecked(Source source, RowType dataColumns) {
    return new SourcePlan(source, dataColumns, Traits.NONE, null, List.of(), null);
  }

  /** A plan for records that are plain JSON, whatever the format of the source's topic. */
  public static SourcePlan plan(
      Source source, RowType dataColumns, List<GivenRecord> records, SqlPlanner planner) {
    Source given = source.forGivenJson();
    LandingHeaders produced = new LandingHeaders(null, null, Encoding.JSON, null);
    SchemaInference inference =
        new SchemaInference(given, dataColumns)
            .settle(pass -> records.forEach(it -> pass.observe(it.key(), it.value(), produced)));
    Problems problems = new Problems();
    SourcePlan plan =
        SourcePlan.of(
            given, inference.columns(), inference.traits().withRows(true), planner, problems);
    problems.throwIfAny();
    return plan;
  }

  /** The source over these records, as if they were the rows of a file that came a second apart. */
  public static BatchSource batch(
      StreamExecutionEnvironment env,
      String project,
      SourcePlan plan,
      String file,
      List<GivenRecord> records) {
    List<RowData> raw = new ArrayList<>();
    for (GivenRecord record : records) {
      int offset = raw.size();
      long time = Duration.ofSeconds(offset + 1L).toMillis();

      ConsumerRecord<byte[], byte[]> sent =
          new ConsumerRecord<>(
              plan.name(),
              0,
              offset,
              time,
              TimestampType.CREATE_TIME,
              0,
              0,
              record.key(),
              record.value(),
              new RecordHeaders(),
              Optional.empty());
      LandingHeaders landing = new LandingHeaders(file, offset + 1L, Encoding.JSON, null);
      landing.headers().forEach(sent.headers()::add);
      raw.add(RawRecords.toRow(sent, landing, offset, time));
    }
    return new BatchSource(
        env,
        plan,
        TrustedRows.none(TableSnapshot.head(TableName.raw(project, plan.name()), emptyRawTable())),
        new BatchSource.Unarchived(stream(env, RawRecords.COLUMNS, raw), Map.of(), Offsets.NONE));
  }

  /** A bounded stream of these rows, of which there may be none. */
  public static DataStream<RowData> stream(
      StreamExecutionEnvironment env, RowType columns, List<RowData> rows) {
    InternalTypeInfo<RowData> type = InternalTypeInfo.of(columns);
    return rows.isEmpty()
        ? env.fromSequence(0, 0).<RowData>flatMap((unused, out) -> {}, type)
        : env.fromData(rows, type);
  }

  /** Decoding looks for writers' schemas in the raw table, and JSON has none. */
  private static Table emptyRawTable() {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("given", Map.of());
    catalog.createNamespace(Namespace.of("given"));
    return catalog.createTable(
        TableIdentifier.of("given", "raw"), Layout.unpartitioned(RawRecords.COLUMNS).schema());
  }
}
