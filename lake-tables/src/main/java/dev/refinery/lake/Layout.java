package dev.refinery.lake;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.PartitionField;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Spelling;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/**
 * The shape that a job wants a table to have.
 *
 * @param properties set together with the first rows of that shape
 */
public record Layout(
    RowType columns, List<PartitionField> partitionBy, Map<String, String> properties)
    implements Serializable {
  private static final String BOUNDS_OF = TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX;
  private static final String KEY_BOUNDS = "truncate(256)";

  public static Layout of(DerivedTable table, RowType columns, Map<String, String> properties) {
    return new Layout(columns, table.partitionBy(), properties).keyedBy(table.key());
  }

  public static Layout unpartitioned(RowType columns) {
    return new Layout(columns, List.of(), Map.of());
  }

  /**
   * Has each file's bounds say which keys it can hold. By default, Iceberg keeps 16 characters of a
   * bound, which many keys share, and none at all after a table's first hundred columns.
   */
  public Layout keyedBy(List<String> key) {
    Map<String, String> all = new HashMap<>(properties);
    key.forEach(column -> all.put(BOUNDS_OF + column, KEY_BOUNDS));
    return new Layout(columns, partitionBy, all);
  }

  /** Reports, before any table is touched, what Iceberg could not hold. */
  public void check(Place place, String table, Problems problems) {
    List<String> names = columns.getFieldNames();
    for (String column : names) {
      if (MetadataColumns.isMetadataColumn(column)) {
        problems.add(
            place,
            "%s has a column \"%s\", a name that Iceberg reserves. Rename it with AS."
                .formatted(table, column));
      }
    }
    Place partitions = place.of("partition_by");
    for (PartitionField field : partitionBy) {
      if (!names.contains(field.column())) {
        problems.add(
            partitions.of(field.column()),
            "partition_by of %s names \"%s\", which is not one of its columns.%s"
                .formatted(table, field.column(), Spelling.didYouMean(field.column(), names)));
        return;
      }
    }
    try {
      spec(schema());
    } catch (IllegalArgumentException | ValidationException e) {
      problems.add(
          partitions,
          "Iceberg cannot hold %s with these columns and this partition_by: %s. Give the column another type, or choose another transform."
              .formatted(table, e.getMessage()));
    }
  }

  public Schema schema() {
    List<DataType> types = columns.getChildren().stream().map(DataTypes::of).toList();
    return FlinkSchemaUtil.convert(ResolvedSchema.physical(columns.getFieldNames(), types));
  }

  PartitionSpec spec(Schema schema) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (PartitionField field : partitionBy) {
      String column = field.column();
      spec =
          switch (field.transform()) {
            case IDENTITY -> spec.identity(column);
            case YEAR -> spec.year(column, name(field));
            case MONTH -> spec.month(column, name(field));
            case DAY -> spec.day(column, name(field));
            case HOUR -> spec.hour(column, name(field));
            case BUCKET -> spec.bucket(column, field.width(), name(field));
            case TRUNCATE -> spec.truncate(column, field.width(), name(field));
          };
    }
    return spec.build();
  }

  /**
   * Brings a table to this layout inside a transaction. The same table always gets the same field
   * ids, so that files can be written for a layout before it is committed.
   */
  public void applyTo(Transaction transaction) {
    Schema wanted = schema();
    SchemaEdit edit = new SchemaEdit(transaction.table().schema(), wanted);
    dropPartitionFields(transaction, wanted, edit.dropped());
    dropBounds(transaction, wanted);
    edit.applyTo(transaction);
    addPartitionFields(transaction, wanted);
    setProperties(transaction.table());
  }

  public boolean partitionsLike(Table table) {
    return Set.copyOf(describe(table.spec())).equals(Set.copyOf(describe(spec(schema()))));
  }

  /** Whether the table has its properties. */
  public boolean hasSet(Table table) {
    return table.properties().entrySet().containsAll(properties.entrySet());
  }

  public void setProperties(Table table) {
    if (!hasSet(table)) {
      UpdateProperties update = table.updateProperties();
      properties.forEach(update::set);
      update.commit();
    }
  }

  /** Iceberg would keep the setting of a field whose struct goes, and then refuse every other. */
  private static void dropBounds(Transaction transaction, Schema wanted) {
    List<String> stale =
        transaction.table().properties().keySet().stream()
            .filter(key -> key.startsWith(BOUNDS_OF))
            .filter(key -> wanted.findField(key.substring(BOUNDS_OF.length())) == null)
            .toList();
    if (!stale.isEmpty()) {
      UpdateProperties update = transaction.updateProperties();
      stale.forEach(update::remove);
      update.commit();
    }
  }

  private void dropPartitionFields(Transaction transaction, Schema wanted, List<String> dropped) {
    Table table = transaction.table();
    List<String> kept = describe(spec(wanted));
    List<String> present = describe(table.spec());
    List<String> names = new ArrayList<>();
    for (int i = 0; i < present.size(); i++) {
      org.apache.iceberg.PartitionField field = table.spec().fields().get(i);
      String column = table.schema().findColumnName(field.sourceId());
      if (!kept.contains(present.get(i)) || dropped.contains(column)) {
        names.add(field.name());
      }
    }
    if (!names.isEmpty()) {
      UpdatePartitionSpec update = transaction.updateSpec();
      names.forEach(update::removeField);
      update.commit();
    }
  }

  private void addPartitionFields(Transaction transaction, Schema wanted) {
    List<String> present = describe(transaction.table().spec());
    List<String> needed = describe(spec(wanted));
    if (present.containsAll(needed)) {
      return;
    }
    UpdatePartitionSpec update = transaction.updateSpec();
    for (int i = 0; i < needed.size(); i++) {
      if (!present.contains(needed.get(i))) {
        update.addField(name(partitionBy.get(i)), term(partitionBy.get(i)));
      }
    }
    update.commit();
  }

  /**
   * No later column may have a name that a spec has used, and Iceberg's own, such as sold_at_month,
   * is a likely one.
   */
  private static String name(PartitionField field) {
    return field.transform() == PartitionField.Transform.IDENTITY
        ? field.column()
        : "_by_%s%s_%s"
            .formatted(
                field.transform().name().toLowerCase(Locale.ROOT),
                field.width() == 0 ? "" : field.width(),
                field.column());
  }

  private static Term term(PartitionField field) {
    String column = field.column();
    return switch (field.transform()) {
      case IDENTITY -> Expressions.ref(column);
      case YEAR -> Expressions.year(column);
      case MONTH -> Expressions.month(column);
      case DAY -> Expressions.day(column);
      case HOUR -> Expressions.hour(column);
      case BUCKET -> Expressions.bucket(column, field.width());
      case TRUNCATE -> Expressions.truncate(column, field.width());
    };
  }

  private static List<String> describe(PartitionSpec spec) {
    return spec.fields().stream()
        .map(field -> field.transform() + " " + spec.schema().findColumnName(field.sourceId()))
        .toList();
  }
}
