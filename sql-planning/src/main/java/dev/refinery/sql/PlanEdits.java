package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** The changes to Flink's compiled plan that make its result the batch answer. */
final class PlanEdits {
  /** Describes the nodes that {@link StreamingSql} replaces with an {@link EmptyAggregate}. */
  static final String EMPTY_AGGREGATE = "EmptyAggregate";

  private PlanEdits() {}

  static void apply(ObjectNode plan) {
    List<PlanNode> nodes = PlanNode.all(plan);
    int nextId =
        nodes.stream().mapToInt(node -> node.json().path("id").asInt()).max().orElseThrow() + 1;
    for (PlanNode node : nodes) {
      if (node.kind().equals("join")) {
        // Flink's mini-batch join loses changes: with a non-equi condition, and after two
        // retractions in a row.
        node.json()
            .withObjectProperty("configuration")
            .put("table.exec.mini-batch.enabled", "false");
      } else if (node.kind().equals("group-aggregate") && node.indexes("/grouping").isEmpty()) {
        insertPlaceholderAfter(plan, node, nextId++);
      }
    }
  }

  /** The placeholder is the simplest node with one input; its own operator never runs. */
  private static void insertPlaceholderAfter(ObjectNode plan, PlanNode node, int id) {
    ObjectNode placeholder = plan.withArrayProperty("nodes").addObject();
    placeholder.put("id", id).put("type", "stream-exec-drop-update-before_1");
    placeholder.put("description", EMPTY_AGGREGATE);
    placeholder.set("inputProperties", node.json().get("inputProperties"));
    placeholder.set("outputType", node.json().get("outputType"));
    ArrayNode edges = plan.withArrayProperty("edges");
    ObjectNode link = null;
    for (JsonNode edge : edges) {
      if (edge.path("source").equals(node.json().path("id"))) {
        link = edge.deepCopy();
        ((ObjectNode) edge).put("source", id);
      }
    }
    edges.add(requireNonNull(link).put("target", id));
  }
}
