package dev.refinery.sql.engines;

import static java.util.stream.Collectors.joining;

import dev.refinery.sql.plan.VersionPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;

/**
 * A version in another engine's SQL. It is written from the typed plan, because the same text can
 * mean something else there: {@code 7 / 2} is 3.5 in Spark.
 *
 * @param failing by column, what the engine cannot be trusted with. Reading such a column fails,
 *     whereas without SQL of its own Spark would run Flink's.
 */
public record Translation(String sql, Map<String, String> failing) {
  /** For an engine that finds the table by this path. */
  public static Translation of(VersionPlan version, Engine engine, List<String> path) {
    Terms terms = new Terms(engine, version.values().table());
    List<String> items = new ArrayList<>();
    Map<String, String> failing = new LinkedHashMap<>();
    for (RowType.RowField column : version.columns().getFields()) {
      String value;
      try {
        value = terms.of(version.values().values().get(items.size())).as(column.getType()).sql();
      } catch (Untranslatable e) {
        failing.put(column.getName(), e.construct());
        value =
            engine.failure(
                "Only Refinery can read %s of %s, which uses %s"
                    .formatted(column.getName(), version.name(), e.construct()));
      }
      items.add(value + " AS " + engine.quote(column.getName()));
    }
    return new Translation(
        "SELECT\n  %s\nFROM %s AS %s"
            .formatted(
                String.join(",\n  ", items),
                path.stream().map(engine::quote).collect(joining(".")),
                Terms.ROW),
        failing);
  }
}
