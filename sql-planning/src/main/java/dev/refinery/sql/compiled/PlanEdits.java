package dev.refinery.sql.compiled;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The changes to Flink's compiled plan that make its result the batch answer, and room for our
 * join.
 */
public final class PlanEdits {
  /** Describes the placeholder that follows an aggregate without GROUP BY. */
  public static final String EMPTY_AGGREGATE = "EmptyAggregate";

  private final ArrayNode nodes;
  private final ArrayNode edges;
  private int lastId;

  private PlanEdits(ObjectNode plan) {
    nodes = plan.withArrayProperty("nodes");
    edges = plan.withArrayProperty("edges");
    lastId = nodes.valueStream().mapToInt(node -> node.path("id").asInt()).max().orElseThrow();
  }

  /** {@code equiJoins} are the ids of the joins that are to get packed inputs. */
  public static void apply(ObjectNode plan, Set<Integer> equiJoins) {
    PlanEdits edits = new PlanEdits(plan);
    for (PlanNode node : PlanNode.all(plan)) {
      if (node.kind().equals("join")) {
        // Flink's mini-batch join loses changes: with a non-equi condition, and after two
        // retractions in a row.
        node.json()
            .withObjectProperty("configuration")
            .put("table.exec.mini-batch.enabled", "false");
        if (equiJoins.contains(node.id())) {
          edits.makeRoomForPackers(node);
        }
      } else if (node.kind().equals("group-aggregate") && node.indexes("/grouping").isEmpty()) {
        List<ObjectNode> outputs = edits.edgesAt("source", node.id());
        int placeholder = edits.addPlaceholder(node, EMPTY_AGGREGATE);
        outputs.forEach(edge -> edge.put("source", placeholder));
        edits.link(node.id(), placeholder);
      }
    }
    edits.dropUnusedExchanges();
  }

  /** An exchange may serve several joins, so each input gets a copy, behind its own placeholder. */
  private void makeRoomForPackers(PlanNode join) {
    List<ObjectNode> inputs = edgesAt("target", join.id());
    for (int i = 0; i < inputs.size(); i++) {
      PlanNode exchange = join.inputs().get(i);
      int placeholder = addPlaceholder(exchange, "Pack");
      link(edgesAt("target", exchange.id()).get(0).path("source").asInt(), placeholder);
      nodes.add(exchange.json().deepCopy().put("id", ++lastId));
      link(placeholder, lastId);
      inputs.get(i).put("source", lastId);
    }
  }

  private void dropUnusedExchanges() {
    Predicate<JsonNode> unused =
        node ->
            node.path("type").asText().startsWith("stream-exec-exchange")
                && edgesAt("source", node.path("id").asInt()).isEmpty();
    Set<JsonNode> ids =
        nodes.valueStream().filter(unused).map(node -> node.path("id")).collect(Collectors.toSet());
    nodes.removeIf(node -> ids.contains(node.path("id")));
    edges.removeIf(edge -> ids.contains(edge.path("target")));
  }

  /** The placeholder is the simplest node with one input; its own operator never runs. */
  private int addPlaceholder(PlanNode like, String description) {
    ObjectNode placeholder = nodes.addObject();
    placeholder.put("id", ++lastId).put("type", "stream-exec-drop-update-before_1");
    placeholder.put("description", description);
    placeholder.set("inputProperties", like.json().get("inputProperties"));
    placeholder.set("outputType", like.json().get("outputType"));
    return lastId;
  }

  private void link(int source, int target) {
    ObjectNode edge = edges.get(0).deepCopy();
    edges.add(edge.put("source", source).put("target", target));
  }

  private List<ObjectNode> edgesAt(String end, int node) {
    return edges
        .valueStream()
        .filter(edge -> edge.path(end).asInt() == node)
        .map(ObjectNode.class::cast)
        .toList();
  }
}
