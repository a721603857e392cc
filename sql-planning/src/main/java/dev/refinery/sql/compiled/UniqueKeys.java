package dev.refinery.sql.compiled;

import com.fasterxml.jackson.databind.JsonNode;
import dev.refinery.sql.schema.Input;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out which sets of a plan node's columns are certain to tell its rows apart. */
final class UniqueKeys {
  private final Collection<Input> inputs;
  private final Predicate<List<String>> trusted;

  UniqueKeys(Collection<Input> inputs) {
    this(inputs, key -> true);
  }

  /** Goes only by some of the inputs' keys. */
  UniqueKeys(Collection<Input> inputs, Predicate<List<String>> trusted) {
    this.inputs = inputs;
    this.trusted = trusted;
  }

  boolean cover(PlanNode node, Collection<Integer> columns) {
    return of(node).stream().anyMatch(columns::containsAll);
  }

  /** Whether a node never has two equal rows, not even between barriers. */
  boolean alwaysDistinct(PlanNode node) {
    return !routedBy(node).isEmpty();
  }

  private List<List<Integer>> routedBy(PlanNode node) {
    return switch (node.kind()) {
      case "table-source-scan" -> ofScan(node, input -> List.of(input.routedBy()));
      case "exchange", "mini-batch-assigner" -> routedBy(node.input());
      case "calc" -> positions(routedBy(node.input()), passedOn(node));
      default -> List.of();
    };
  }

  private List<List<Integer>> of(PlanNode node) {
    return switch (node.kind()) {
      case "table-source-scan" -> ofScan(node, Input::uniqueKeys);
      case "exchange", "mini-batch-assigner", "sort-limit" -> of(node.input());
      case "calc" -> positions(of(node.input()), passedOn(node));
      case "group-aggregate" ->
          List.of(IntStream.range(0, node.indexes("/grouping").size()).boxed().toList());
      case "rank" -> ofRank(node);
      case "join" -> ofJoin(node);
      default -> List.of();
    };
  }

  private List<List<Integer>> ofScan(PlanNode scan, Function<Input, List<List<String>>> keysOf) {
    List<List<String>> keys =
        inputs.stream()
            .filter(input -> input.name().equals(scan.table()))
            .flatMap(input -> keysOf.apply(input).stream())
            .filter(key -> !key.isEmpty() && trusted.test(key))
            .toList();
    return positions(keys, scan.columns().getFieldNames());
  }

  /** For each column of a projection, the input's column that it repeats, or -1. */
  private static List<Integer> passedOn(PlanNode calc) {
    return calc.json()
        .path("projection")
        .valueStream()
        .map(item -> item.path("inputIndex").asInt(-1))
        .toList();
  }

  private List<List<Integer>> ofRank(PlanNode rank) {
    List<List<Integer>> keys = new ArrayList<>(of(rank.input()));
    List<Integer> partition = rank.indexes("/partition/fields");
    JsonNode range = rank.json().path("rankRange");
    if (range.has("end") && range.path("start").equals(range.path("end"))) {
      keys.add(partition);
    } else if (rank.json().path("outputRowNumber").asBoolean()) {
      keys.add(concat(partition, List.of(rank.width() - 1)));
    }
    return keys;
  }

  private List<List<Integer>> ofJoin(PlanNode join) {
    PlanNode left = join.inputs().get(0);
    PlanNode right = join.inputs().get(1);
    String type = join.json().at("/joinSpec/joinType").asText();
    if (type.equals("SEMI") || type.equals("ANTI")) {
      return of(left);
    }
    List<List<Integer>> leftKeys = of(left);
    List<List<Integer>> rightKeys =
        of(right).stream().map(key -> key.stream().map(i -> i + left.width()).toList()).toList();
    List<List<Integer>> keys = new ArrayList<>();
    leftKeys.forEach(l -> rightKeys.forEach(r -> keys.add(concat(l, r))));
    if ((type.equals("INNER") || type.equals("LEFT"))
        && cover(right, join.indexes("/joinSpec/rightKeys"))) {
      keys.addAll(leftKeys);
    }
    if ((type.equals("INNER") || type.equals("RIGHT"))
        && cover(left, join.indexes("/joinSpec/leftKeys"))) {
      keys.addAll(rightKeys);
    }
    return keys;
  }

  /** The keys whose every column is among {@code columns}, as positions there. */
  private static <T> List<List<Integer>> positions(List<List<T>> keys, List<T> columns) {
    return keys.stream()
        .filter(columns::containsAll)
        .map(key -> key.stream().map(columns::indexOf).toList())
        .toList();
  }

  private static List<Integer> concat(List<Integer> first, List<Integer> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
