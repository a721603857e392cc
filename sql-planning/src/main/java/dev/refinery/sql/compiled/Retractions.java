package dev.refinery.sql.compiled;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * Makes MIN, MAX and Top-N heed every retraction. Flink spares them those that it takes for
 * harmless, from a guess that values only rise or fall, which is wrong after an outer join, a cast
 * and much else. It is right about whether an input has retractions at all.
 */
final class Retractions {
  private Retractions() {}

  static void restore(List<PlanNode> plan) {
    boolean guessed = plan.stream().anyMatch(node -> isUpdateFast(node) && !ranksCounts(node));
    boolean ranks = plan.stream().anyMatch(node -> node.json().has("rankRange"));
    for (PlanNode node : plan) {
      if (ranks) {
        // A row that moves up a Top-N comes before it is retracted, so a join by key would lose it.
        node.json().remove(List.of("leftUpsertKeys", "rightUpsertKeys"));
      }
      if (node.json().path("needRetraction").asBoolean()) {
        int calls = node.json().path("aggCalls").size();
        var needs = node.json().putArray("aggCallNeedRetractions");
        for (int i = 0; i < calls; i++) {
          needs.add(true);
        }
      }
      if (guessed && isUpdateFast(node)) {
        node.json().putObject("rankStrategy").put("type", "Retract");
      }
      if (guessed && node.json().has("generateUpdateBefore")) {
        node.json().put("generateUpdateBefore", true);
      }
    }
  }

  /** Such a Top-N keeps only its first rows, and the steps before it leave out retractions. */
  private static boolean isUpdateFast(PlanNode node) {
    return node.json().at("/rankStrategy/type").asText().equals("UpdateFast");
  }

  /** The largest counts of rows that only arrive: common, and far faster without retractions. */
  private static boolean ranksCounts(PlanNode rank) {
    return rank.json()
        .at("/orderBy/fields")
        .valueStream()
        .allMatch(field -> isGroupOrCount(rank.input(), field.path("index").asInt()));
  }

  private static boolean isGroupOrCount(PlanNode node, int column) {
    JsonNode json = node.json();
    return switch (node.kind()) {
      case "exchange" -> isGroupOrCount(node.input(), column);
      case "calc" -> {
        JsonNode source = json.path("projection").path(column).path("inputIndex");
        yield !json.hasNonNull("condition")
            && source.isInt()
            && isGroupOrCount(node.input(), source.asInt());
      }
      case "group-aggregate" -> {
        int call = column - node.indexes("/grouping").size();
        yield !json.path("needRetraction").asBoolean()
            && (call < 0 || PlanNode.function(json.path("aggCalls").path(call)).equals("COUNT"));
      }
      default -> false;
    };
  }
}
