package dev.refinery.batch.random;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes up queries whose result SQL defines. Their columns are c0, c1 and so on.
 *
 * @param outer the columns that they may use of the queries around them
 * @param depth how many queries may yet be nested in FROM
 */
record RandomQuery(Dice dice, List<Term> outer, int depth) {
  /** A whole query, in the notation of {@link Dice#either}. */
  static String of(long seed) {
    Dice dice = new Dice(seed);
    RandomQuery query = new RandomQuery(dice, List.of(), dice.upTo(2));
    List<Kind> kinds = dice.some(1, 4, () -> dice.of(Kind.EXACT));
    return switch (dice.upTo(9)) {
      case 0, 1, 2 -> query.windowed(kinds, true);
      case 3, 4 -> query.grouped(kinds, true);
      case 5 ->
          "WITH shared AS (%s) SELECT a.*, b.c0 AS other FROM shared a LEFT JOIN shared b ON a.c0 %s b.c0"
              .formatted(query.of(kinds), dice.of("=", "<"));
      default -> query.of(kinds);
    };
  }

  String of(List<Kind> kinds) {
    return switch (dice.upTo(11)) {
      case 0, 1 -> grouped(kinds, false);
      case 2, 3 -> windowed(kinds, false);
      case 4 ->
          "SELECT * FROM (%s) %s ORDER BY %s LIMIT %d%s"
              .formatted(
                  plain(kinds), dice.name(), order(kinds), dice.upTo(4), dice.of("", " OFFSET 1"));
      case 5 ->
          "(%s) %s (%s)"
              .formatted(
                  plain(kinds),
                  dice.of(
                      "UNION",
                      "UNION ALL",
                      "UNION ALL",
                      "EXCEPT",
                      "EXCEPT ALL",
                      "INTERSECT",
                      "INTERSECT ALL"),
                  plain(kinds));
      default -> plain(kinds);
    };
  }

  /** A query with one row at most. */
  String oneValue(Kind kind) {
    if (dice.oneIn(4)) {
      return "SELECT * FROM (%s) %s ORDER BY %s LIMIT 1"
          .formatted(plain(List.of(kind)), dice.name(), order(List.of(kind)));
    }
    RandomFrom from = from();
    return "SELECT %s FROM %s%s"
        .formatted(
            new RandomAggregates(dice, terms(from).local()).of(kind), from.sql(), where(from));
  }

  private String order(List<Kind> kinds) {
    return IntStream.range(0, kinds.size())
        .mapToObj(i -> "c" + i + dice.of("", " DESC", " NULLS LAST"))
        .collect(joining(", "));
  }

  private RandomFrom from() {
    return RandomFrom.of(dice, dice.oneIn(4) ? outer : List.of(), depth);
  }

  private RandomTerms terms(RandomFrom from) {
    return new RandomTerms(dice, from.columns(), outer, true);
  }

  private String where(RandomFrom from) {
    List<String> conditions = new ArrayList<>();
    RandomTerms terms = terms(from);
    if (!outer.isEmpty() && !dice.oneIn(5)) {
      Term value = dice.of(outer);
      conditions.add(
          "%s %s %s"
              .formatted(
                  terms.local().of(value.kind()), dice.oneIn(3) ? terms.sign() : "=", value));
    }
    if (dice.oneIn(2)) {
      conditions.add(terms.condition());
    }
    return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
  }

  private static String select(List<Term> items) {
    return IntStream.range(0, items.size())
        .mapToObj(i -> items.get(i) + " AS c" + i)
        .collect(joining(", "));
  }

  private String plain(List<Kind> kinds) {
    RandomFrom from = from();
    return "SELECT %s%s FROM %s%s"
        .formatted(
            dice.oneIn(6) ? "DISTINCT " : "",
            select(kinds.stream().map(terms(from)::of).toList()),
            from.sql(),
            where(from));
  }

  private String grouped(List<Kind> kinds, boolean last) {
    RandomFrom from = from();
    RandomTerms terms = terms(from).local();
    RandomAggregates aggregates = new RandomAggregates(dice, terms);
    List<Term> keys = dice.some(0, 3, terms::column).stream().distinct().toList();
    List<Term> items = new ArrayList<>();
    for (Kind kind : kinds) {
      List<Term> fitting = keys.stream().filter(key -> key.kind() == kind).toList();
      items.add(fitting.isEmpty() || dice.oneIn(3) ? aggregates.of(kind) : dice.of(fitting));
    }
    String list = Term.list(keys);
    String groups =
        keys.isEmpty()
            ? ""
            : " GROUP BY "
                + dice.of(
                    list,
                    list,
                    list,
                    "ROLLUP (%s)".formatted(list),
                    "CUBE (%s)".formatted(list),
                    "GROUPING SETS ((%s), (%s), ())".formatted(list, keys.get(0)));
    if (last) {
      items.addAll(keys);
      items.addAll(dice.some(1, 2, aggregates::last));
      keys.stream()
          .limit(dice.upTo(1))
          .forEach(key -> items.add(new Term("GROUPING(%s)".formatted(key), Kind.INT)));
    }
    String having =
        dice.oneIn(4)
            ? " HAVING %s %s %d".formatted(aggregates.of(Kind.INT), terms.sign(), dice.upTo(3))
            : "";
    return "SELECT %s FROM %s%s%s%s"
        .formatted(select(items), from.sql(), where(from), groups, having);
  }

  private String windowed(List<Kind> kinds, boolean last) {
    RandomFrom from = from();
    RandomTerms terms = terms(from).local();
    boolean selectsAll = last && !from.sql().contains("JOIN");
    List<Term> items = new ArrayList<>(new RandomAggregates(dice, terms).windows(selectsAll, last));
    items.addAll(from.columns());
    String alias = dice.name();
    RandomFrom windows =
        RandomFrom.named(
            "SELECT %s FROM %s%s".formatted(select(items), from.sql(), where(from)),
            alias,
            items.stream().map(Term::kind).toList());
    List<Term> results =
        last
            ? windows.columns()
            : kinds.stream()
                .map(
                    kind ->
                        windows.columns().stream()
                            .filter(column -> column.kind() == kind)
                            .findFirst()
                            .orElseGet(() -> new Term(terms.constant(kind), kind)))
                .toList();
    String top =
        items.get(0).kind() == Kind.INT && dice.oneIn(2)
            ? " WHERE %s.c0 %s %d".formatted(alias, dice.of("<=", "<=", "=", "<"), 1 + dice.upTo(2))
            : "";
    return "SELECT %s FROM (%s) %s%s".formatted(select(results), windows.sql(), alias, top);
  }
}
