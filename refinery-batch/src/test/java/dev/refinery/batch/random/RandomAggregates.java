package dev.refinery.batch.random;

import java.util.List;

/** Makes up aggregates and window functions of some columns. */
record RandomAggregates(Dice dice, RandomTerms terms) {
  /** One whose value is exact. */
  Term of(Kind kind) {
    String distinct = dice.oneIn(5) ? "DISTINCT " : "";
    List<String> functions =
        switch (kind) {
          case INT -> List.of("COUNT", "COUNT", "SUM", "MIN", "MAX");
          case DECIMAL, DOUBLE -> List.of("SUM", "MIN", "MAX");
          default -> List.of("MIN", "MAX");
        };
    String function = dice.of(functions);
    String argument =
        !function.equals("COUNT")
            ? distinct + terms.of(kind)
            : dice.oneIn(2) ? "*" : distinct + terms.any();
    return new Term(
        "%s(%s)%s"
            .formatted(
                function,
                argument,
                dice.oneIn(6) ? " FILTER (WHERE %s)".formatted(terms.condition()) : ""),
        kind);
  }

  /** One that can only be selected. */
  Term last() {
    Term number = terms.of(dice.of(Kind.NUMBERS));
    Term value = terms.any();
    Term text = terms.of(Kind.TEXT);
    return new Term(
        dice.any(
            () -> statistic(number),
            () ->
                (Dice.either("PERCENTILE", "quantile_cont") + "(CAST(%s AS DOUBLE), %s)")
                    .formatted(number, dice.of("0.0", "0.25", "0.5", "0.9", "1.0")),
            () -> "ARRAY_AGG(%s ORDER BY %s, %1$s)".formatted(value, field(terms.column())),
            () ->
                (Dice.either("LISTAGG(%s, '-') WITHIN GROUP (", "string_agg(%1$s, '-' ")
                        + "ORDER BY %s, %1$s)")
                    .formatted(text, field(terms.column())),
            () -> "%s(%s)".formatted(dice.of("BOOL_OR", "BOOL_AND"), terms.condition())),
        Kind.LAST);
  }

  private String statistic(Term number) {
    return "%s(%s)"
        .formatted(
            dice.of("AVG", "AVG", "STDDEV_SAMP", "VAR_POP"),
            number.kind() == Kind.DECIMAL ? "CAST(%s AS DOUBLE)".formatted(number) : number);
  }

  String field(Term value) {
    return value + dice.of("", "", " DESC", " NULLS LAST", " DESC NULLS FIRST");
  }

  /**
   * Window functions of one partition and order. Those that count rows get an order that tells all
   * unequal rows apart.
   *
   * @param selectsAll whether all columns are selected, so that Refinery's own rule for ties gives
   *     that order
   * @param last whether results may be inexact
   */
  List<Term> windows(boolean selectsAll, boolean last) {
    List<Term> keys = dice.some(0, 2, terms::column).stream().distinct().toList();
    String partition = keys.isEmpty() ? "" : "PARTITION BY " + Term.list(keys);
    Term first = terms.column();
    String peers = partition + " ORDER BY " + field(first);
    String ties = ", " + Term.list(terms.columns());
    String total = peers + (selectsAll ? Dice.either("", ties) : ties);
    return dice.some(
        1,
        3,
        () -> {
          Term value = terms.any();
          Term aggregate =
              last && dice.oneIn(5)
                  ? new Term(statistic(terms.of(dice.of(Kind.NUMBERS))), Kind.LAST)
                  : of(dice.of(Kind.EXACT));
          String nulls = dice.oneIn(3) ? Dice.either(") IGNORE NULLS", " IGNORE NULLS)") : ")";
          return switch (dice.upTo(last ? 9 : 8)) {
            case 0 -> over(dice.of("ROW_NUMBER()", "ROW_NUMBER()", "NTILE(3)"), total, Kind.INT);
            case 1 -> over(dice.of("RANK()", "DENSE_RANK()"), peers, Kind.INT);
            case 2 ->
                over(
                    "%s(%s%s%s"
                        .formatted(
                            dice.of("LAG", "LEAD"),
                            value,
                            dice.of("", ", 2", ", 1, " + terms.constant(value.kind())),
                            nulls),
                    total,
                    value.kind());
            case 3 ->
                over(
                    dice.of("FIRST_VALUE(%s", "LAST_VALUE(%s", "NTH_VALUE(%s, 2").formatted(value)
                        + nulls,
                    total + frame("ROWS", "%d"),
                    value.kind());
            case 4, 5 -> over(aggregate.sql(), total + frame("ROWS", "%d"), aggregate.kind());
            case 6 -> over(aggregate.sql(), dice.of(partition, peers), aggregate.kind());
            case 7, 8 ->
                over(
                    aggregate.sql(),
                    peers
                        + switch (first.kind()) {
                          case TEXT -> " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING";
                          case TIME -> frame("RANGE", "INTERVAL '%d5' MINUTE");
                          default -> frame("RANGE", "%d");
                        },
                    aggregate.kind());
            default -> over(dice.of("PERCENT_RANK()", "CUME_DIST()"), peers, Kind.LAST);
          };
        });
  }

  private static Term over(String function, String window, Kind kind) {
    return new Term("%s OVER (%s)".formatted(function, window), kind);
  }

  private String frame(String unit, String distance) {
    List<String> bounds =
        List.of(
            "UNBOUNDED PRECEDING",
            distance.formatted(2) + " PRECEDING",
            distance.formatted(1) + " PRECEDING",
            "CURRENT ROW",
            distance.formatted(1) + " FOLLOWING",
            distance.formatted(2) + " FOLLOWING",
            "UNBOUNDED FOLLOWING");
    int start = dice.oneIn(3) ? 0 : dice.upTo(5);
    int end = Math.max(1, start + dice.upTo(6 - start));
    return " %s BETWEEN %s AND %s".formatted(unit, bounds.get(start), bounds.get(end));
  }
}
