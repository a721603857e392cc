package dev.refinery.sql.compiled;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * A node of Flink's compiled plan. The planner hides Calcite, so its JSON is all there is to see.
 */
public record PlanNode(ObjectNode json, List<PlanNode> inputs) {

  /** Every node of a plan, each after its inputs. */
  public static List<PlanNode> all(JsonNode plan) {
    Map<Integer, PlanNode> nodes = new LinkedHashMap<>();
    for (JsonNode node : plan.path("nodes")) {
      nodes.put(node.path("id").asInt(), new PlanNode((ObjectNode) node, new ArrayList<>()));
    }
    for (JsonNode edge : plan.path("edges")) {
      requireNonNull(nodes.get(edge.path("target").asInt()))
          .inputs()
          .add(requireNonNull(nodes.get(edge.path("source").asInt())));
    }
    return List.copyOf(nodes.values());
  }

  int id() {
    return json.path("id").asInt();
  }

  /** Such as {@code group-aggregate}. */
  public String kind() {
    return json.path("type").asText().replaceAll("^stream-exec-|_\\d+$", "");
  }

  public PlanNode input() {
    return inputs.get(0);
  }

  public RowType columns() {
    return (RowType) type(json.path("outputType"));
  }

  /** A copy of the columns as the plan spells them, each with its name and its fieldType. */
  ArrayNode fields() {
    if (json.path("outputType").path("fields") instanceof ArrayNode spelled) {
      return spelled.deepCopy();
    }
    ArrayNode fields = json.arrayNode();
    for (RowType.RowField column : columns().getFields()) {
      fields
          .addObject()
          .put("name", column.getName())
          .put("fieldType", column.getType().asSerializableString());
    }
    return fields;
  }

  int width() {
    return columns().getFieldCount();
  }

  List<Integer> indexes(String pointer) {
    return json.at(pointer).valueStream().map(JsonNode::asInt).toList();
  }

  /** The table that a scan reads. */
  public String table() {
    List<String> path =
        List.copyOf(SqlWords.names(json.at("/scanTableSource/table/identifier").asText()));
    return path.get(path.size() - 1);
  }

  /** The upper-case name of the function that a call or an aggregate names; empty for all else. */
  public static String function(JsonNode call) {
    return Stream.of("internalName", "systemName", "catalogName")
        .filter(call::has)
        .map(field -> call.path(field).asText().replaceAll("^\\$|\\$\\d+$", ""))
        .findFirst()
        .orElse("")
        .toUpperCase(Locale.ROOT);
  }

  /**
   * A type is SQL text, unless it has a part that SQL cannot spell; such parts do not matter here.
   */
  public static LogicalType type(JsonNode type) {
    if (type.isTextual()) {
      return LogicalTypeParser.parse(type.asText(), PlanNode.class.getClassLoader());
    }
    if (!type.has("fields")) {
      return new NullType();
    }
    return new RowType(
        type.path("fields")
            .valueStream()
            .map(
                field ->
                    new RowType.RowField(
                        field.path("name").asText(), type(field.path("fieldType"))))
            .toList());
  }
}
