package dev.refinery.sql.compiled;

import com.fasterxml.jackson.databind.JsonNode;
import dev.refinery.sql.functions.BuiltIns;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Accepts only the plans whose result at every barrier is the batch answer. */
public final class AllowList {
  private static final Set<String> ALWAYS =
      Set.of(
          "table-source-scan",
          "calc",
          "correlate",
          "union",
          "exchange",
          "mini-batch-assigner",
          "sink");
  private static final Set<String> DRIFTING = Set.of("SUM", "$SUM0", "AVG");

  private static final List<String> WINDOWS = List.of("TUMBLE", "HOP", "CUMULATE", "SESSION");

  private final UniqueKeys uniqueKeys;
  private final FunctionUse ownFunctions;

  public AllowList(Collection<Input> inputs, UserFunctions functions) {
    ownFunctions = new FunctionUse(functions);
    uniqueKeys = new UniqueKeys(inputs);
  }

  /** Throws {@link Inexact} for the first node that is not allowed. */
  public void check(List<PlanNode> plan) {
    for (PlanNode node : plan) {
      checkCalls(node.json());
      ownFunctions.checkKinds(node);
      if (node.json()
          .path("state")
          .valueStream()
          .anyMatch(s -> !s.path("ttl").asText().equals("0 ms"))) {
        throw new Inexact("a STATE_TTL hint would make it forget rows. Remove the hint.");
      }
      switch (node.kind()) {
        case "join" -> checkJoin(node);
        case "group-aggregate" -> checkAggregate(node);
        case "rank", "sort-limit" -> checkTotalOrder(node);
        default -> {
          if (!ALWAYS.contains(node.kind())) {
            throw refusal(node.kind());
          }
        }
      }
    }
  }

  /** The same for the plan of a condition, which is then run by itself. */
  public void checkCondition(List<PlanNode> plan) {
    check(plan);
    plan.forEach(ownFunctions::checkCondition);
  }

  /** Whether the plan adds up doubles in the usual way, whose result depends on their order. */
  public static boolean drifts(List<PlanNode> plan) {
    return plan.stream()
        .flatMap(node -> node.json().path("aggCalls").valueStream())
        .anyMatch(AllowList::drifts);
  }

  private static boolean drifts(JsonNode call) {
    return DRIFTING.contains(PlanNode.function(call))
        && PlanNode.type(call.path("type")).is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
  }

  /** Flink refuses windows itself, for want of a time attribute, which no setting here can give. */
  public static Optional<Inexact> windowBehind(String error, String sql) {
    if (error.matches("(?is).*(time attribute|timecol|time column|window).*")
        && !SqlWords.find(sql, Set.copyOf(WINDOWS)).isEmpty()) {
      return Optional.of(refusal("window"));
    }
    if (error.matches("(?s).*(OVER|RANK|[Oo]ver ?[Aa]gg|[Oo]ver window).*")) {
      return Optional.of(refusal("over-aggregate").plus("Flink says: " + error));
    }
    return Optional.empty();
  }

  private static Inexact refusal(String kind) {
    if (kind.contains("window") || kind.equals("interval-join")) {
      return new Inexact(
          "it uses a window. Group by the truncated time instead, such as FLOOR(t TO HOUR).",
          WINDOWS.toArray(String[]::new));
    }
    return switch (kind) {
      case "over-aggregate" ->
          new Inexact(
              "it uses OVER other than for Top-N. Join to a GROUP BY instead, or keep only"
                  + " ROW_NUMBER() <= n.",
              "OVER");
      case "sort" ->
          new Inexact(
              "it uses ORDER BY, and a table has no order. Sort when you query it.", "ORDER");
      case "limit" ->
          new Inexact(
              "it uses LIMIT without ORDER BY. Order by columns that include the key.",
              "LIMIT",
              "FETCH");
      case "values" ->
          new Inexact(
              "it uses VALUES, a SELECT without FROM, or a condition that is never true. Put"
                  + " constant rows in a file, as a source.",
              "VALUES");
      case "expand" ->
          new Inexact(
              "it uses GROUPING SETS, ROLLUP or CUBE. Write a UNION ALL with a GROUP BY for each"
                  + " level.",
              "ROLLUP",
              "CUBE",
              "GROUPING");
      default ->
          new Inexact(
              "it needs the operation \"%s\". Use filters, equi-joins, GROUP BY, UNION, UNNEST and Top-N."
                  .formatted(kind));
    };
  }

  /** Refuses the calls whose results cannot be repeated. */
  public void checkCalls(JsonNode json) {
    String function = PlanNode.function(json);
    if (BuiltIns.UNREPEATABLE.contains(function)
        || (function.equals("UNIX_TIMESTAMP") && json.path("operands").isEmpty())) {
      throw new Inexact(
          ("%s gives another value each time. Use a column of the data, such as _kafka_timestamp,"
                  + " or SURROGATE_KEY for an id.")
              .formatted(function),
          function);
    }
    ownFunctions.checkRepeatable(json);
    json.forEach(this::checkCalls);
  }

  private static void checkJoin(PlanNode join) {
    if (join.indexes("/joinSpec/leftKeys").isEmpty()) {
      throw new Inexact(
          "it has a join without an equality between its two sides: a CROSS JOIN, a scalar"
              + " subquery or NOT IN. Join on equal columns, and write NOT IN as NOT EXISTS.",
          "CROSS",
          "IN",
          "JOIN",
          "FROM");
    }
  }

  private void checkAggregate(PlanNode aggregate) {
    for (JsonNode call : aggregate.json().path("aggCalls")) {
      if (drifts(call)) {
        throw new Inexact(
            "a statistic over doubles, such as STDDEV or VARIANCE, drifts as rows change. Work it"
                + " out from SUM, AVG and COUNT.",
            "STDDEV",
            "STDDEV_POP",
            "STDDEV_SAMP",
            "VARIANCE",
            "VAR_POP",
            "VAR_SAMP");
      }
      if (ownFunctions.isOwn(call)) {
        ownFunctions.checkAggregate(aggregate, call);
      } else if (!BuiltIns.AGGREGATES.contains(PlanNode.function(call))) {
        throw new Inexact(
            ("the aggregate %s can depend on the order in which rows arrive. Use COUNT, SUM, AVG,"
                    + " MIN or MAX, or pick a row with ROW_NUMBER().")
                .formatted(PlanNode.function(call)),
            PlanNode.function(call));
      }
    }
  }

  private void checkTotalOrder(PlanNode rank) {
    if (!rank.json().path("rankType").asText("ROW_NUMBER").equals("ROW_NUMBER")) {
      throw new Inexact(
          "Flink cannot keep RANK or DENSE_RANK up to date. Use ROW_NUMBER.", "RANK", "DENSE_RANK");
    }
    Set<Integer> ordered = new HashSet<>(rank.indexes("/partition/fields"));
    JsonNode limit = rank.json().at("/rankRange/endIndex");
    if (limit.isInt() && !rank.indexes("/partition/fields").contains(limit.asInt())) {
      throw new Inexact(
          "its ROW_NUMBER is compared with a column, whose first value Flink would keep for good."
              + " Add that column to the PARTITION BY, or compare with a number first.",
          "ROW_NUMBER");
    }
    rank.json().at("/orderBy/fields").forEach(field -> ordered.add(field.path("index").asInt()));
    // Rows that tie on all their columns are the same, so it does not matter which one wins.
    if (ordered.size() < rank.input().width() && !uniqueKeys.cover(rank.input(), ordered)) {
      throw new Inexact(
          "rows can tie in the ORDER BY of its ROW_NUMBER or LIMIT, and which one wins would depend"
              + " on timing. End the ORDER BY with the key of what it reads, or with"
              + " _kafka_partition, _kafka_offset.",
          "ORDER");
    }
  }
}
