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

  private static final String RANK_TYPE = "BIGINT NOT NULL";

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
    List<PlanNode> nodes = PlanNode.all(plan);
    Retractions.restore(nodes);
    for (PlanNode node : nodes) {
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
        edits.follow(node, edits.addPlaceholder(node, EMPTY_AGGREGATE));
      } else if (node.json().at("/rankRange/start").asLong() > 1) {
        edits.skipAfterRanking(node);
      }
    }
    edits.dropUnusedExchanges();
  }

  /** Flink's Top-N loses deletes when it skips rows, so it ranks them all and a filter follows. */
  private void skipAfterRanking(PlanNode rank) {
    ObjectNode json = rank.json();
    ObjectNode filter = addNode("calc", rank, "SkipRanks");
    ArrayNode fields = rank.fields();
    ArrayNode projection = filter.putArray("projection");
    fields.forEach(field -> addColumn(projection, projection.size(), field.get("fieldType")));
    if (!json.path("outputRowNumber").asBoolean()) {
      fields.addObject().put("name", " rank ").put("fieldType", RANK_TYPE);
    }
    ObjectNode range = json.withObjectProperty("rankRange");
    ArrayNode operands =
        filter
            .putObject("condition")
            .put("kind", "CALL")
            .put("syntax", "BINARY")
            .put("internalName", "$>=$1")
            .put("type", "BOOLEAN NOT NULL")
            .putArray("operands");
    addColumn(operands, fields.size() - 1, operands.textNode(RANK_TYPE));
    operands
        .addObject()
        .put("kind", "LITERAL")
        .put("type", RANK_TYPE)
        .set("value", range.get("start"));
    range.put("start", 1);
    // ORDER BY with OFFSET is a Top-N too, but one that cannot give its ranks.
    json.put("type", "stream-exec-rank_1")
        .put("rankType", "ROW_NUMBER")
        .put("outputRowNumber", true);
    json.withObjectProperty("partition").withArrayProperty("fields");
    json.putObject("outputType").put("type", "ROW").set("fields", fields);
    follow(rank, lastId);
  }

  private static void addColumn(ArrayNode expressions, int index, JsonNode type) {
    expressions.addObject().put("kind", "INPUT_REF").put("inputIndex", index).set("type", type);
  }

  /** Puts a new node between {@code node} and its readers. */
  private void follow(PlanNode node, int next) {
    edgesAt("source", node.id()).forEach(edge -> edge.put("source", next));
    link(node.id(), next);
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
    return addNode("drop-update-before", like, description).path("id").asInt();
  }

  private ObjectNode addNode(String kind, PlanNode like, String description) {
    ObjectNode node = nodes.addObject();
    node.put("id", ++lastId).put("type", "stream-exec-" + kind + "_1");
    node.put("description", description);
    node.set("inputProperties", like.json().get("inputProperties"));
    node.set("outputType", like.json().get("outputType"));
    return node;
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
