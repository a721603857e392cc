package dev.refinery.sql.compiled;

import dev.refinery.model.PositionColumns;
import dev.refinery.rows.RowFormat;
import dev.refinery.sql.schema.Input;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the joins of a plan that our own join can run. Flink runs the others. */
public final class EquiJoins {
  private EquiJoins() {}

  /** By the id of their node. */
  public static Map<Integer, JoinShape> of(List<PlanNode> plan, Collection<Input> inputs) {
    // A rotated log's name passes to another file, whose rows have the same numbers.
    UniqueKeys uniqueKeys = new UniqueKeys(inputs, key -> !key.contains(PositionColumns.ROW));
    Map<Integer, JoinShape> joins = new LinkedHashMap<>();
    for (PlanNode node : plan) {
      if (node.kind().equals("join")
          && !node.json().path("joinSpec").hasNonNull("nonEquiCondition")
          && node.inputs().stream()
              .allMatch(
                  input ->
                      input.kind().equals("exchange") && RowFormat.isCanonical(input.columns()))) {
        JoinShape shape =
            new JoinShape(
                JoinShape.Type.valueOf(node.json().at("/joinSpec/joinType").asText()),
                side(node.inputs().get(0), node.indexes("/joinSpec/leftKeys"), uniqueKeys),
                side(node.inputs().get(1), node.indexes("/joinSpec/rightKeys"), uniqueKeys),
                node.json()
                    .at("/joinSpec/filterNulls")
                    .valueStream()
                    .map(f -> !f.asBoolean())
                    .toList());
        joins.put(node.id(), shape);
      }
    }
    return joins;
  }

  private static JoinShape.Side side(PlanNode input, List<Integer> keys, UniqueKeys uniqueKeys) {
    if (Set.copyOf(keys).size() == input.width() || uniqueKeys.cover(input, keys)) {
      return new JoinShape.Side(input.columns(), keys, JoinShape.Rows.ONE);
    }
    return new JoinShape.Side(
        input.columns(),
        keys,
        uniqueKeys.alwaysDistinct(input) ? JoinShape.Rows.DISTINCT : JoinShape.Rows.ANY);
  }
}
