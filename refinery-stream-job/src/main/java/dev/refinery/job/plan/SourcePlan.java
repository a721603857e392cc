package dev.refinery.job.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.lake.Json;
import dev.refinery.lake.Layout;
import dev.refinery.model.PartitionField;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.Rule;
import dev.refinery.model.Source;
import dev.refinery.model.Sql;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.rows.RowKey;
import dev.refinery.schemas.fields.FieldPath;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.plan.CompiledRule;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.KeyColumns;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.RowCheck;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A source with its columns known and its conditions compiled.
 *
 * @param dataColumns without the position columns
 * @param waiting set when its key or a condition names a column that no record has had, or its
 *     traits have a doubt; its records are then archived, but not applied
 */
public record SourcePlan(
    Source source,
    RowType dataColumns,
    Traits traits,
    @Nullable RowCheck deleteWhen,
    List<CompiledRule> rules,
    @Nullable Waiting waiting)
    implements Serializable {

  /** A wrong condition is left out. */
  public static SourcePlan of(
      Source source, RowType dataColumns, Traits traits, SqlPlanner planner, Problems problems) {
    RowType columns = columns(source, dataColumns);
    boolean inDoubt = problems.inDoubt(source.name());
    List<Waiting> waits = new ArrayList<>();
    Map<String, List<String>> named = new LinkedHashMap<>();
    named.put("key", source.key());
    named.put("order_by", Stream.ofNullable(source.orderBy()).toList());
    named.put("partition_by", source.partitionBy().stream().map(PartitionField::column).toList());
    named.forEach(
        (setting, names) ->
            names.stream()
                .filter(name -> FieldPath.find(columns, name).isEmpty())
                .map(
                    name ->
                        Waiting.forColumn(
                            source.name(),
                            source.place().of(setting).of(name),
                            name,
                            Fields.paths(columns)))
                .forEach(waits::add));
    for (Traits.Doubt doubt : traits.doubts()) {
      Problem cause =
          new Problem(
              source.place().of(doubt.setting()), source.name() + " waits for " + doubt.remedy());
      waits.add(new Waiting(source.name(), doubt.remedy(), false, List.of(cause)));
    }
    BiFunction<String, Sql, Optional<RowCheck>> compile =
        (what, sql) -> {
          if (inDoubt && namesPin(sql, source)) {
            return Optional.empty();
          }
          SqlPlanner.Condition condition =
              problems
                  .attempt(() -> planner.condition(source.name(), columns, what, sql))
                  .orElse(null);
          if (condition instanceof SqlPlanner.Condition.Waits missing) {
            waits.add(missing.waiting());
          }
          return condition instanceof SqlPlanner.Condition.Ready ready
              ? Optional.of(ready.check())
              : Optional.empty();
        };
    RowCheck deleteWhen =
        Optional.ofNullable(source.deleteWhen())
            .or(() -> deleteMark(source, dataColumns))
            .flatMap(sql -> compile.apply("delete_when", sql))
            .orElse(null);
    List<CompiledRule> rules = new ArrayList<>();
    for (Rule rule : source.rules()) {
      compile
          .apply("the rule " + rule.name(), rule.check())
          .ifPresent(check -> rules.add(new CompiledRule(rule, check)));
    }
    if (inDoubt) {
      Waiting mistake =
          waits.stream().reduce(Waiting.forMistake(source.name()), Waiting::and).overUnseen();
      return new SourcePlan(source, dataColumns, traits, null, List.of(), mistake);
    }
    return new SourcePlan(
        source,
        dataColumns,
        traits,
        deleteWhen,
        rules,
        waits.stream()
            .reduce(Waiting::and)
            .map(all -> isUnseen(dataColumns, traits) ? all.asEmpty().overUnseen() : all)
            .orElse(null));
  }

  /** Whether a source has had no record with a value. */
  static boolean isUnseen(RowType dataColumns, Traits traits) {
    return !traits.hasRows() || dataColumns.getFieldCount() == 0;
  }

  private static Optional<Sql> deleteMark(Source source, RowType dataColumns) {
    return FieldPath.find(dataColumns, Source.DELETED)
        .filter(mark -> source.deletesByMark())
        .filter(mark -> mark.type() instanceof BooleanType || mark.type() instanceof VarCharType)
        .map(mark -> "LOWER(CAST(`%s` AS STRING)) = 'true'".formatted(mark.column()))
        .map(condition -> new Sql(condition, source.place()));
  }

  /** Where a source has a mistake, a pinned column may lack the type that was meant. */
  private static boolean namesPin(Sql condition, Source source) {
    Set<String> names = Outline.ofValue(condition.text()).names();
    return source.pins().stream()
        .anyMatch(
            pin -> names.stream().anyMatch(name -> SchemaInference.touches(pin.column(), name)));
  }

  public String name() {
    return source.name();
  }

  public RowType columns() {
    return columns(source, dataColumns);
  }

  private static RowType columns(Source source, RowType dataColumns) {
    List<RowType.RowField> fields =
        new ArrayList<>(RawRecords.withPosition(dataColumns.getFields()).getFields());
    if (source.format().isDebezium()) {
      fields.add(new RowType.RowField(PositionColumns.DEBEZIUM_TIME, RawRecords.INSTANT));
    }
    return new RowType(false, fields);
  }

  /** Whether its records become {@code RowEvent}s, which can depend on each other. */
  public boolean hasEvents() {
    return (source.format().isDebezium() || traits.placeholders())
        && source.keyed()
        && waiting == null;
  }

  public RowKey key() {
    return keyIn(columns());
  }

  /** The same in the rows of a table that has the key's columns, such as its tombstones. */
  public RowKey keyIn(RowType columns) {
    List<RowKey.Part> parts = new ArrayList<>();
    for (String name : source.key()) {
      FieldPath path = FieldPath.find(columns, name).orElseThrow();
      parts.add(new RowKey.Part(name, path.type(), path::get));
    }
    return new RowKey(columns, parts);
  }

  /** Compares rows by {@code order_by}, with null lowest; all are equal where there is none. */
  public Comparator<RowData> order() {
    RowData.FieldGetter orderBy = orderBy();
    Comparator<@Nullable Object> values = orderOfValues();
    return (left, right) ->
        values.compare(orderBy.getFieldOrNull(left), orderBy.getFieldOrNull(right));
  }

  public RowData.FieldGetter orderBy() {
    return source.orderBy() == null ? row -> null : path(source.orderBy())::get;
  }

  @SuppressWarnings("unchecked")
  public Comparator<@Nullable Object> orderOfValues() {
    Comparator<Object> values =
        source.orderBy() != null && path(source.orderBy()).type() instanceof VarBinaryType
            ? (left, right) -> Arrays.compareUnsigned((byte[]) left, (byte[]) right)
            : (left, right) -> ((Comparable<Object>) left).compareTo(right);
    return Comparator.nullsFirst(values);
  }

  /** For a row whose unavailable values have been filled in. */
  public boolean meetsDeleteWhen(RowData row) {
    try {
      return deleteWhen != null && Boolean.TRUE.equals(deleteWhen.test(row));
    } catch (RuntimeException e) {
      // It failed on a value that was kept. The record is past rejecting, so its row stays.
      return false;
    }
  }

  /** The top-level columns that hold the key and {@code order_by}. */
  public Set<String> orderingColumns() {
    return Stream.concat(source.key().stream(), Stream.ofNullable(source.orderBy()))
        .map(name -> path(name).column())
        .collect(Collectors.toSet());
  }

  public Set<String> keyColumns() {
    return source.key().stream().map(name -> path(name).column()).collect(Collectors.toSet());
  }

  public Stream<RowCheck> conditions() {
    return Stream.concat(Stream.ofNullable(deleteWhen), rules.stream().map(CompiledRule::check));
  }

  public Layout layout() {
    Map<String, String> properties = new HashMap<>(RecordedColumns.properties(source));
    properties.putAll(definitions(List.of(this)));
    properties.putAll(RecordedColumns.databaseKey(source));
    properties.putAll(StoredTraits.properties(source, traits));
    return new Layout(columns(), waiting == null ? source.partitionBy() : List.of(), properties)
        .keyedBy(keyPaths(column -> column));
  }

  /** The key's fields as Iceberg names them, in a table that renames top-level columns so. */
  List<String> keyPaths(UnaryOperator<String> rename) {
    return source.key().stream()
        .flatMap(key -> FieldPath.find(columns(), key).stream())
        .map(
            path ->
                Stream.concat(Stream.of(rename.apply(path.column())), path.names().stream().skip(1))
                    .collect(joining(".")))
        .toList();
  }

  /** The table property that says under which definitions these sources' rows were made. */
  public static Map<String, String> definitions(List<SourcePlan> sources) {
    return Map.of(
        TableProperty.DEFINITIONS.key(),
        sources.stream().map(SourcePlan::definition).collect(joining(" ")));
  }

  /**
   * Also where one rule had {@code on_fail: fail} then. No record of the table has failed that
   * rule, and changing it is the way past one that does, even after raw records have expired.
   */
  public boolean isDefinitionOf(Table table) {
    String stored = TableProperty.DEFINITIONS.in(table.properties()).orElse("");
    return stored.contains(definition())
        || source.rules().stream().anyMatch(rule -> stored.contains(definition(source, rule)))
        || withoutPinOfText(table)
            .filter(was -> stored.contains(definition(was, null)))
            .isPresent();
  }

  /** That pin only confirms what a table that is ordered by text has been all along. */
  private Optional<Source> withoutPinOfText(Table table) {
    String orderBy = source.orderBy();
    Types.NestedField column =
        orderBy == null ? null : table.schema().caseInsensitiveFindField(orderBy);
    if (orderBy == null || column == null || !column.type().equals(Types.StringType.get())) {
      return Optional.empty();
    }
    Pin text = new Pin(orderBy, PinnedType.Simple.STRING, false, List.of(), List.of());
    return Optional.of(
        source.withPins(source.pins().stream().filter(pin -> !pin.equals(text)).toList()));
  }

  /** All that is not in the {@link #definition}, and can change what a past record becomes. */
  public String decoding() {
    return StoredTraits.decoding(source, traits);
  }

  public boolean decodesAs(Table table) {
    return StoredTraits.decodingOf(table).equals(decoding());
  }

  public Input asInput(String namespace) {
    List<List<String>> keys = new ArrayList<>();
    keys.add(List.of(PositionColumns.PARTITION, PositionColumns.OFFSET));
    List<String> names = columns().getFieldNames();
    List<String> declared =
        source.key().stream()
            .map(key -> names.stream().filter(key::equalsIgnoreCase).findFirst().orElse(key))
            .toList();
    if (source.keyed()) {
      keys.add(declared);
    }
    return new Input(namespace, name(), columns(), !source.keyed(), keys, true, declared)
        .withKey(new KeyColumns(source.key().stream().map(key -> path(key).names()).toList()));
  }

  /** A hash of all, besides its columns, that decides what a record becomes. It is stored. */
  public String definition() {
    return definition(source, null);
  }

  private String definition(Source source, @Nullable Rule failing) {
    List<String> rules =
        source.rules().stream()
            .map(
                r ->
                    r.name()
                        + " "
                        + (r.equals(failing) ? Rule.OnFail.FAIL : r.onFail())
                        + " "
                        + r.check().text())
            .toList();
    String functions = conditions().map(RowCheck::functions).collect(joining());
    String text =
        Json.write(
            Arrays.asList(
                name(),
                new TreeMap<>(RecordedColumns.properties(source)),
                source.deleteWhen() == null ? null : source.deleteWhen().text(),
                rules,
                waiting == null));
    return Hashing.murmur3_128().hashString(text + functions, UTF_8).toString();
  }

  private FieldPath path(String name) {
    return FieldPath.find(columns(), name).orElseThrow();
  }
}
