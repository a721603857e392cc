package dev.refinery.sql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.refinery.model.DerivedTable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The fields, at any depth, that a table's inputs had when its SQL was first planned. From then on
 * the SQL sees only these, with their present types. That fixes {@code *} wherever it stands, and
 * the structs that are selected whole, and no new column makes a name ambiguous.
 *
 * <p>It is stored with the table, as JSON.
 *
 * @param sql a hash of the SQL's words
 * @param columns the columns that the SQL gave
 * @param inputs by table, a tree of names; arrays and maps are passed through
 */
public record FixedColumns(String sql, List<String> columns, ObjectNode inputs) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** For SQL that has never been planned: it sees everything. */
  public static final FixedColumns NONE = new FixedColumns("", List.of(), JSON.createObjectNode());

  /** What was stored for a table, unless its SQL has changed since. */
  public static Optional<FixedColumns> parse(String stored, DerivedTable table) {
    try {
      return Optional.of(JSON.readValue(stored, FixedColumns.class))
          .filter(fixed -> fixed.sql.equals(hash(table)));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether what was stored for a table is of the SQL that it has now. */
  public static boolean areOfSql(String stored, DerivedTable table) {
    return parse(stored, table).isPresent();
  }

  public String toJson() {
    return JSON.valueToTree(this).toString();
  }

  /** Adds the inputs that were not fixed yet, and can be now. */
  public FixedColumns after(DerivedTable table, RowType result, List<Input> named) {
    ObjectNode trees = JSON.createObjectNode();
    named.stream()
        .filter(input -> !input.provisional() || inputs.has(input.name()))
        .sorted(Comparator.comparing(Input::name))
        .forEach(input -> trees.set(input.name(), tree(visible(input.name(), input.columns()))));
    return new FixedColumns(hash(table), result.getFieldNames(), trees);
  }

  /** Those of an input's columns that the SQL sees. */
  public RowType visible(String input, RowType present) {
    return (RowType) narrow(present, inputs.path(input));
  }

  /** The fields of {@code present} that {@code wanted} has too, in the order of the latter. */
  public static RowType common(RowType present, RowType wanted) {
    return (RowType) narrow(present, tree(wanted));
  }

  private static LogicalType narrow(LogicalType type, JsonNode names) {
    if (type instanceof ArrayType array) {
      return new ArrayType(type.isNullable(), narrow(array.getElementType(), names));
    } else if (type instanceof MapType map) {
      return new MapType(type.isNullable(), map.getKeyType(), narrow(map.getValueType(), names));
    } else if (type instanceof RowType row) {
      Map<String, RowType.RowField> present =
          Maps.uniqueIndex(row.getFields(), RowType.RowField::getName);
      List<RowType.RowField> kept = new ArrayList<>();
      names.forEachEntry(
          (name, beneath) -> {
            RowType.RowField field = present.get(name);
            if (field != null) {
              kept.add(new RowType.RowField(name, narrow(field.getType(), beneath)));
            }
          });
      // Nothing is known of a struct that was something else when it was fixed.
      return kept.isEmpty() ? row : new RowType(type.isNullable(), kept);
    }
    return type;
  }

  private static ObjectNode tree(LogicalType type) {
    if (type instanceof ArrayType array) {
      return tree(array.getElementType());
    } else if (type instanceof MapType map) {
      return tree(map.getValueType());
    }
    ObjectNode names = JSON.createObjectNode();
    if (type instanceof RowType row) {
      row.getFields().forEach(field -> names.set(field.getName(), tree(field.getType())));
    }
    return names;
  }

  /** Line ends and indentation change when a file is checked out or moved, and do not count. */
  private static String hash(DerivedTable table) {
    String words = table.sql().text().strip().replaceAll("\\s+", " ");
    return Hashing.murmur3_128().hashString(words, UTF_8).toString();
  }
}
