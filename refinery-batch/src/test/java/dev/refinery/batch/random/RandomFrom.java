package dev.refinery.batch.random;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A generated FROM clause, and its columns. */
record RandomFrom(String sql, List<Term> columns) {
  /** {@code depth} is how many queries may yet be nested in it. */
  static RandomFrom of(Dice dice, List<Term> outer, int depth) {
    RandomFrom from = item(dice, outer, depth);
    while (dice.oneIn(2) && dice.joins-- > 0) {
      from = from.join(dice, depth);
    }
    return from;
  }

  private static RandomFrom item(Dice dice, List<Term> outer, int depth) {
    String alias = dice.name();
    if (depth > 0 && dice.oneIn(3)) {
      List<Kind> kinds = dice.some(1, 4, () -> dice.of(Kind.EXACT));
      return named(
          "(%s) %s".formatted(new RandomQuery(dice, outer, depth - 1).of(kinds), alias),
          alias,
          kinds);
    } else if (dice.oneIn(15)) {
      RandomTerms constants = new RandomTerms(dice, List.of(), List.of(), false);
      List<String> rows =
          dice.some(
              1,
              4,
              () ->
                  "(%s, %s)"
                      .formatted(constants.constant(Kind.INT), constants.constant(Kind.TEXT)));
      return named(
          "(VALUES %s) AS %s(c0, c1)".formatted(String.join(", ", rows), alias),
          alias,
          List.of(Kind.INT, Kind.TEXT));
    }
    String table = dice.of(RandomTables.NAMES);
    return dice.oneIn(12)
        ? timeWindows(dice, table, alias)
        : named(table + " " + alias, alias, RandomTables.KINDS);
  }

  static RandomFrom named(String sql, String alias, List<Kind> kinds) {
    return new RandomFrom(
        sql,
        IntStream.range(0, kinds.size())
            .mapToObj(i -> new Term(alias + ".c" + i, kinds.get(i)))
            .toList());
  }

  /** DuckDB has none, so it is given their definitions. */
  private static RandomFrom timeWindows(Dice dice, String table, String alias) {
    String ours = "(SELECT c4 AS c0, c1, window_start AS c2, window_end AS c3 FROM TABLE(%s)) ";
    String theirs = "(SELECT c4 AS c0, c1, %s AS c2, %s AS c3 FROM %s WHERE c5 IS NOT NULL) ";
    String bucket = "time_bucket(INTERVAL 30 MINUTE, c5)";
    String sql =
        dice.of(
            Dice.either(
                ours.formatted(
                    "TUMBLE(TABLE %s, DESCRIPTOR(c5), INTERVAL '30' MINUTE)".formatted(table)),
                theirs.formatted(
                    bucket,
                    "c2 + INTERVAL 30 MINUTE",
                    "(SELECT c1, c4, c5 FROM %s)".formatted(table))),
            Dice.either(
                ours.formatted(
                    "HOP(TABLE %s, DESCRIPTOR(c5), INTERVAL '30' MINUTE, INTERVAL '1' HOUR)"
                        .formatted(table)),
                theirs.formatted(
                    bucket + " - to_minutes(back)",
                    "c2 + INTERVAL 1 HOUR",
                    "(SELECT c1, c4, c5, unnest([0, 30]) AS back FROM %s)".formatted(table))),
            Dice.either(
                ours.formatted(
                    "SESSION(TABLE %s PARTITION BY c1, DESCRIPTOR(c5), INTERVAL '22' MINUTE)"
                        .formatted(table)),
                theirs.formatted(
                    "min(c5) OVER (PARTITION BY c1, visit)",
                    "max(c5) OVER (PARTITION BY c1, visit) + INTERVAL 22 MINUTE",
                    "(SELECT *, sum(begins) OVER (PARTITION BY c1 ORDER BY c5) AS visit FROM (SELECT *, coalesce(c5 - lag(c5) OVER (PARTITION BY c1 ORDER BY c5) > INTERVAL 22 MINUTE, true)::int AS begins FROM %s WHERE c5 IS NOT NULL))"
                        .formatted(table))));
    return named(sql + alias, alias, List.of(Kind.TEXT, Kind.INT, Kind.TIME, Kind.TIME));
  }

  private RandomFrom join(Dice dice, int depth) {
    if (depth > 0 && dice.oneIn(10)) {
      String alias = dice.name();
      List<Kind> kinds = dice.some(1, 2, () -> dice.of(Kind.EXACT));
      RandomFrom other = named(new RandomQuery(dice, columns, 0).of(kinds), alias, kinds);
      return with(
          other,
          "%s JOIN LATERAL (%s) %s ON TRUE".formatted(dice.of("INNER", "LEFT"), other.sql, alias));
    }
    RandomFrom other = item(dice, List.of(), depth);
    String type = dice.of("INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL");
    if (dice.oneIn(12)) {
      return with(other, "CROSS JOIN " + other.sql);
    }
    RandomTerms left = new RandomTerms(dice, columns, List.of(), false);
    RandomTerms right = new RandomTerms(dice, other.columns, List.of(), false);
    RandomTerms both =
        new RandomTerms(
            dice, with(other, "").columns, List.of(), type.equals("INNER") && dice.oneIn(4));
    List<String> conditions =
        dice.some(
            1,
            2,
            () -> {
              boolean swaps = dice.oneIn(2);
              Term value = (swaps ? right : left).any();
              RandomTerms others = swaps ? left : right;
              return switch (dice.upTo(9)) {
                case 0 -> both.condition();
                case 1, 2 ->
                    "%s >= %s AND (%1$s < %s OR %3$s IS NULL)"
                        .formatted(value, others.of(value.kind()), others.of(value.kind()));
                case 3 -> "%s IS NOT DISTINCT FROM %s".formatted(value, others.of(value.kind()));
                default -> "%s = %s".formatted(value, others.of(others.comparable(value.kind())));
              };
            });
    return with(
        other, "%s JOIN %s ON (%s)".formatted(type, other.sql, String.join(") AND (", conditions)));
  }

  private RandomFrom with(RandomFrom other, String join) {
    return new RandomFrom(
        sql + " " + join, Stream.concat(columns.stream(), other.columns.stream()).toList());
  }
}
