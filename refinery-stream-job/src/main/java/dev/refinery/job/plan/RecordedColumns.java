package dev.refinery.job.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.SchemaCorrections;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Pin;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.RecordFormat;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/**
 * What inference has settled for a source. Its table's schema is that record, together with the
 * pins under which it was made.
 *
 * @param repinned the table's top-level columns that {@code columns} lacks, as their pins have
 *     changed
 * @param complete whether the columns and traits account for every record of the raw layer
 */
public record RecordedColumns(
    RowType columns, Traits traits, List<String> repinned, boolean complete) {

  /** The project with {@link #withDatabaseKey} applied to each source. */
  public static Project withDatabaseKeys(Lake lake, Project project) {
    return project.withSources(source -> withDatabaseKey(lake, project.name(), source));
  }

  /** Gives a source that leaves its key to a database the one that its table was made with. */
  public static Source withDatabaseKey(Lake lake, String project, Source source) {
    if (source.postgres() == null || source.keyed()) {
      return source;
    }
    return lake.find(TableName.phaseOne(project, source.name()))
        .flatMap(table -> Json.property(table, TableProperty.DATABASE_KEY, String[].class))
        .map(key -> source.withKey(List.of(key)))
        .orElse(source);
  }

  static Map<String, String> databaseKey(Source source) {
    return source.postgres() == null
        ? Map.of()
        : Map.of(TableProperty.DATABASE_KEY.key(), Json.write(source.key()));
  }

  public static RecordedColumns of(Lake lake, String project, Source source) {
    Table table = lake.find(TableName.phaseOne(project, source.name())).orElse(null);
    if (table == null
        || !TableProperty.PINS.isIn(table.properties())
        || table.schema().findField(PositionColumns.OFFSET) == null) {
      return new RecordedColumns(new RowType(List.of()), Traits.NONE, List.of(), false);
    }
    List<RowType.RowField> fields =
        FlinkSchemaUtil.convert(table.schema()).getFields().stream()
            .filter(field -> !PositionColumns.ALL.contains(field.getName()))
            .filter(field -> !field.getName().equals(PositionColumns.DEBEZIUM_TIME))
            .toList();
    JsonNode before = Json.property(table, TableProperty.PINS, JsonNode.class).orElseThrow();
    JsonNode now = pins(source);
    List<String> changed =
        Streams.concat(Streams.stream(before.fieldNames()), Streams.stream(now.fieldNames()))
            .filter(name -> !before.path(name).equals(now.path(name)))
            .toList();
    // A commit whose records were all rejected or superseded leaves no stamp on the table.
    Offsets applied =
        Stamp.newest(table)
            .map(Stamp::offsets)
            .orElse(Offsets.NONE)
            .max(
                CommitLog.last(lake, TableName.commits(project))
                    .filter(commit -> commit.has(TableName.phaseOne(project, source.name())))
                    .filter(commit -> !commit.pauses(TableName.phaseOne(project, source.name())))
                    .map(Commit::offsets)
                    .orElse(Offsets.NONE));
    Offsets archived = RawLayer.offsets(lake, project, source);
    RowType columns = SchemaInference.withoutPinned(new RowType(fields), changed);
    Traits traits = StoredTraits.of(table);
    return new RecordedColumns(
        columns,
        traits,
        fields.stream()
            .map(RowType.RowField::getName)
            .filter(name -> columns.getFieldIndex(name) < 0)
            .toList(),
        StoredTraits.decodingOf(table).equals(StoredTraits.decoding(source, traits))
            && table.properties().entrySet().containsAll(properties(source).entrySet())
            && applied.of(source.name()).records() >= archived.records()
            && !SchemaCorrections.arePending(lake, project, source));
  }

  /** Goes on from here. */
  public SchemaInference inference(Source source, RecordFormat format) {
    SchemaInference inference = new SchemaInference(source, columns, traits, format);
    inference.reopen(repinned);
    return inference;
  }

  /**
   * With the traits of expired records, if its table is too old to have any. That reads the table.
   */
  public RecordedColumns withExpiredTraits(Lake lake, String project, Source source) {
    boolean unknown =
        lake.find(TableName.phaseOne(project, source.name()))
                .filter(table -> !StoredTraits.areIn(table))
                .isPresent()
            && lake.find(TableName.raw(project, source.name()))
                .filter(raw -> !ExpiredRecords.of(raw).isEmpty())
                .isPresent();
    if (!unknown) {
      return this;
    }
    Set<String> exact = new TreeSet<>();
    for (String name : source.tableNames()) {
      TableSnapshot.find(lake, TableName.phaseOne(project, name))
          .map(ExactColumns::of)
          .ifPresent(exact::addAll);
    }
    return new RecordedColumns(
        columns,
        new Traits(traits.hasRows(), false, exact, Set.of(), List.of()),
        repinned,
        complete);
  }

  static Map<String, String> properties(Source source) {
    String format = source.format() == Source.Format.JSON ? "" : " in " + source.format();
    return Map.of(
        TableProperty.PINS.key(),
        pins(source).toString(),
        TableProperty.KEY.key(),
        source.key() + " by " + source.orderBy() + format);
  }

  /** Each pin under every spelling that it claims. */
  private static JsonNode pins(Source source) {
    ObjectNode pins = JsonNodeFactory.instance.objectNode();
    for (Pin pin : source.pins().stream().sorted(Comparator.comparing(Pin::column)).toList()) {
      String description =
          Arrays.asList(pin.column(), pin.type(), pin.required(), pin.patterns()).toString();
      pins.put(pin.column(), description);
      pin.from().forEach(spelling -> pins.put(spelling, description));
    }
    return pins;
  }
}
