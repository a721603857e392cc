package dev.refinery.sql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.refinery.model.DerivedTable;
import dev.refinery.sql.frontend.Outline;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The fields, at any depth, that a table's inputs had when its SQL was first planned. From then on
 * the SQL sees only these, with their present types. That fixes {@code *} wherever it stands, and
 * the structs that are selected whole, and no new column makes a name ambiguous.
 *
 * <p>A derived input is held to them only where its new columns would break the SQL. They are
 * stored with the table, as JSON.
 *
 * @param sql a hash of the SQL's parse tree
 * @param columns the columns that the SQL gave
 * @param inputs by table, a tree of names; arrays and maps are passed through
 * @param views by name, the same hash for the views that it reads, whose SQL counts as its own
 */
public record FixedColumns(
    String sql, List<String> columns, ObjectNode inputs, Map<String, String> views) {

  /** Release 0.1.0 stored no views. */
  public FixedColumns {
    views = new TreeMap<>(requireNonNullElse(views, Map.of()));
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  /** For SQL that has never been planned: it sees everything. */
  public static final FixedColumns NONE =
      new FixedColumns("", List.of(), JSON.createObjectNode(), Map.of());

  /** What was stored for a table, unless its SQL has changed since. */
  public static Optional<FixedColumns> parse(String stored, DerivedTable table) {
    try {
      return Optional.of(JSON.readValue(stored, FixedColumns.class))
          .filter(fixed -> fixed.sql.equals(hash(table)) || fixed.sql.equals(formerHash(table)));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether what was stored for a table is of the same SQL as these, that of its views too. */
  public boolean areOfSameSql(String stored, DerivedTable table) {
    return parse(stored, table).filter(before -> before.views.equals(views)).isPresent();
  }

  /** The same, but SQL sees all the fields of these inputs. */
  public FixedColumns following(Collection<String> tables) {
    return new FixedColumns(sql, columns, inputs.deepCopy().without(tables), views);
  }

  /**
   * The paths of the fields that {@code all} has and {@code seen} lacks, without those inside them.
   */
  public static List<String> leftOut(RowType all, RowType seen) {
    return leftOut(tree(all), tree(seen));
  }

  private static List<String> leftOut(JsonNode all, JsonNode seen) {
    List<String> paths = new ArrayList<>();
    all.forEachEntry(
        (name, beneath) -> {
          if (seen.has(name)) {
            leftOut(beneath, seen.get(name)).forEach(path -> paths.add(name + "." + path));
          } else {
            paths.add(name);
          }
        });
    return paths;
  }

  /** Whether what was stored is for a reader of this view. A version's promise never is. */
  public static boolean haveView(String stored, String view) {
    try {
      return JSON.readTree(stored).path("views").has(view);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String toJson() {
    return JSON.valueToTree(this).toString();
  }

  /** Adds the inputs that were not fixed yet, and can be now. */
  public FixedColumns after(
      DerivedTable table, RowType result, List<Input> named, Map<String, DerivedTable> through) {
    ObjectNode trees = JSON.createObjectNode();
    named.stream()
        .filter(input -> !input.provisional() || inputs.has(input.name()))
        .sorted(Comparator.comparing(Input::name))
        .forEach(input -> trees.set(input.name(), tree(visible(input.name(), input.columns()))));
    return new FixedColumns(
        hash(table),
        result.getFieldNames(),
        trees,
        Maps.transformValues(through, FixedColumns::hash));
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

  private static String hash(DerivedTable table) {
    return hash(Outline.of(table.sql().text()).shape());
  }

  private static String hash(String text) {
    return Hashing.murmur3_128().hashString(text, UTF_8).toString();
  }

  /** As release 0.1.0 stored it. */
  private static String formerHash(DerivedTable table) {
    return hash(table.sql().text().strip().replaceAll("\\s+", " "));
  }
}
