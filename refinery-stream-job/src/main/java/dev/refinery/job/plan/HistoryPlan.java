package dev.refinery.job.plan;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.raw.RawRecords;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.PartitionField;
import dev.refinery.schemas.fields.FieldPath;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a source's history: a table of its revisions, and a companion with the events that
 * those do not show, such as deletes. Together they hold all that decides the history's future.
 */
public record HistoryPlan(SourcePlan source) implements Serializable {
  public static final String VALID_FROM = "valid_from";
  private static final String VALID_TO = "valid_to";
  private static final String SUFFIX = "_field";
  private static final long MILLIS_PER_DAY = Duration.ofDays(1).toMillis();

  private static final List<RowType.RowField> OF_EVENTS =
      List.of(
          new RowType.RowField("_history_event", VarCharType.STRING_TYPE),
          new RowType.RowField("_history_time", RawRecords.INSTANT),
          new RowType.RowField("_history_unavailable", new ArrayType(VarCharType.STRING_TYPE)),
          new RowType.RowField("_history_transaction", VarCharType.STRING_TYPE));

  /** Empty without {@code history}, and while the source waits for a column or for its key. */
  public static Optional<HistoryPlan> of(SourcePlan plan) {
    return plan.source().history() && plan.source().keyed() && plan.waiting() == null
        ? Optional.of(new HistoryPlan(plan))
        : Optional.empty();
  }

  /** Present where a source asks for a history that cannot be built yet. */
  static Optional<Waiting> waiting(SourcePlan plan) {
    String reason =
        plan.waiting() == null ? ", whose key is not known yet." : ", which is waiting too.";
    return plan.source().history() && of(plan).isEmpty()
        ? Optional.of(new Waiting(plan.source().historyName(), plan.name() + reason))
        : Optional.empty();
  }

  /** The columns that tell the revisions of a source with this key apart. */
  public static List<String> key(List<String> ofSource) {
    Predicate<String> taken =
        it -> it.equalsIgnoreCase(VALID_FROM) || it.equalsIgnoreCase(VALID_TO);
    return Stream.concat(
            ofSource.stream().map(name -> taken.test(name) ? name + SUFFIX : name),
            Stream.of(VALID_FROM))
        .toList();
  }

  public String name() {
    return source.source().historyName();
  }

  public TableName table(String project) {
    return TableName.phaseOne(project, name());
  }

  public TableName eventTable(String project) {
    return TableName.historyEvents(project, source.name());
  }

  public RowType columns() {
    return columnsWith(
        List.of(
            new RowType.RowField(VALID_FROM, boundType()),
            new RowType.RowField(VALID_TO, boundType())));
  }

  public RowType eventColumns() {
    return columnsWith(OF_EVENTS);
  }

  /** The side output that carries rows of {@link #eventColumns}. */
  public OutputTag<RowData> events() {
    return new OutputTag<>("history", InternalTypeInfo.of(eventColumns()));
  }

  public boolean isOrdered() {
    return source.source().orderBy() != null;
  }

  /** Of {@code valid_from} and {@code valid_to}. */
  public LogicalType boundType() {
    return Optional.ofNullable(source.source().orderBy())
        .flatMap(name -> FieldPath.find(source.columns(), name))
        .map(path -> path.type().copy(true))
        .orElse(RawRecords.INSTANT);
  }

  /** Turns a time into a bound, or into null where bounds are not times. */
  public Function<TimestampData, @Nullable Object> timeAsBound() {
    return switch (boundType().getTypeRoot()) {
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> time -> time;
      case DATE -> time -> (int) Math.floorDiv(time.getMillisecond(), MILLIS_PER_DAY);
      default -> time -> null;
    };
  }

  /** While the history waits it has none, but its table exists, as that of its source does. */
  public List<TargetTable> targets(Lake lake, String project, Set<TableName> followed) {
    TableName table = table(project);
    if (of(source).isEmpty()) {
      lake.ensure(table, layout());
      return List.of();
    }
    Layout events = new Layout(eventColumns(), List.of(), layout().properties());
    return List.of(
        TargetTable.indexed(lake, eventTable(project), events, false),
        TargetTable.indexed(lake, table, layout(), followed.contains(table)));
  }

  private Layout layout() {
    List<PartitionField> partitionBy =
        source.layout().partitionBy().stream()
            .map(by -> new PartitionField(by.transform(), nameOf(by.column()), by.width()))
            .toList();
    return new Layout(columns(), partitionBy, SourcePlan.definitions(List.of(source)))
        .keyedBy(source.keyPaths(this::nameOf));
  }

  public Input asInput(String namespace) {
    Input current = source.asInput(namespace);
    List<List<String>> keys = new ArrayList<>(current.uniqueKeys());
    keys.remove(current.routedBy());
    keys.add(
        Stream.concat(current.routedBy().stream().map(this::nameOf), Stream.of(VALID_FROM))
            .toList());
    return new Input(namespace, name(), columns(), false, keys, true, List.of());
  }

  /** On each column that has another name here. */
  public List<Advice> advice() {
    return names().entrySet().stream()
        .filter(name -> !name.getKey().equals(name.getValue()))
        .map(
            name ->
                "The column %s of %s is called %s in %s, where that name is taken."
                    .formatted(name.getKey(), source.name(), name.getValue(), name()))
        .map(AdviceCode.HISTORY_COLUMN::of)
        .toList();
  }

  private RowType columnsWith(List<RowType.RowField> own) {
    Map<String, String> names = names();
    Stream<RowType.RowField> inherited =
        source.columns().getFields().stream()
            .map(it -> new RowType.RowField(requireNonNull(names.get(it.getName())), it.getType()));
    return new RowType(false, Stream.concat(inherited, own.stream()).toList());
  }

  private String nameOf(String column) {
    return names().getOrDefault(column, column);
  }

  /** Earlier columns choose first, so a new column never renames another. */
  private Map<String, String> names() {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(List.of(VALID_FROM, VALID_TO));
    OF_EVENTS.forEach(field -> taken.add(field.getName()));
    Map<String, String> names = new LinkedHashMap<>();
    for (String column : source.columns().getFieldNames()) {
      String name = column;
      while (!taken.add(name)) {
        name += SUFFIX;
      }
      names.put(column, name);
    }
    return names;
  }
}
