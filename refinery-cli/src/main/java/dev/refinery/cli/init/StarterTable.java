package dev.refinery.cli.init;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Range;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Printable;
import dev.refinery.sql.text.SqlWords;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * A first derived table, which sums a source up by one column, with a consumer's table and a test.
 *
 * @param report the name of the consumer's table
 * @param by the column whose values, or whose days, are its key
 * @param factors the columns whose product it adds up; none if it only counts
 */
record StarterTable(
    SourceDraft source, String name, String report, String by, List<String> factors) {
  private static final int GROUPS_MAX = 100;

  /** Its tables get names that are not {@code taken}. */
  static StarterTable of(SourceDraft source, Set<String> taken) {
    List<String> columns =
        source.scan().columns().getFieldNames().stream()
            .filter(name -> Printable.of(name).equals(name))
            .toList();
    List<String> money =
        columns.stream()
            .filter(it -> source.typeOf(it) instanceof DecimalType && NameHints.isMoney(it, true))
            .toList();
    Optional<String> quantity =
        columns.stream()
            .filter(
                it ->
                    NameHints.isQuantity(it)
                        && source.typeOf(it).is(LogicalTypeFamily.INTEGER_NUMERIC))
            .findFirst();
    List<String> factors =
        money.stream()
            .filter(it -> !NameHints.isPrice(it))
            .findFirst()
            .map(List::of)
            .or(
                () ->
                    quantity.map(
                        it -> Stream.concat(Stream.of(it), money.stream().limit(1)).toList()))
            .orElse(List.of());
    long rows = source.scan().records();
    Optional<String> time =
        columns.stream()
            .filter(
                it ->
                    source.typeOf(it).is(LogicalTypeFamily.TIMESTAMP)
                        || source.typeOf(it) instanceof DateType)
            .findFirst();
    Optional<String> category =
        columns.stream()
            .filter(
                it ->
                    source.typeOf(it) instanceof VarCharType
                        && !source.source().key().contains(it)
                        && !source.figures().looksLikeDates(it))
            .filter(
                it ->
                    Range.closed(2L, Math.max(2, Math.min(GROUPS_MAX, rows / 2)))
                        .contains((long) source.figures().values(it).size()))
            .findFirst();
    // Amounts suit days. Without any, a time is likely to say only when a row was changed.
    String by =
        (factors.isEmpty() ? category.or(() -> time) : time.or(() -> category))
            .orElse(PositionColumns.FILE);
    String name =
        source.name() + "_by_" + new StarterTable(source, "", "", by, factors).dimension();
    return new StarterTable(
        source,
        NameHints.unused(name, taken),
        NameHints.unused(source.name() + "_report", taken),
        by,
        factors);
  }

  private boolean byFile() {
    return by.equals(PositionColumns.FILE);
  }

  private boolean byDay() {
    return !byFile() && source.typeOf(by).is(LogicalTypeFamily.DATETIME);
  }

  private boolean byTime() {
    return byDay() && !(source.typeOf(by) instanceof DateType);
  }

  private String dimension() {
    return byFile()
        ? "file"
        : byDay() ? "day" : Ascii.truncate(NameHints.identifier(NameHints.of(by), "kind"), 20, "");
  }

  String key() {
    String key = byFile() ? "file_name" : byDay() ? "calendar_day" : dimension();
    return key.equals("row_count") || key.equals(total()) ? key + "_value" : key;
  }

  private String total() {
    List<String> words = factors.size() == 1 ? NameHints.of(factors.get(0)) : List.of();
    return "total_"
        + NameHints.identifier(words.stream().filter(it -> !it.equals("total")).toList(), "value");
  }

  String description() {
    return "counts the rows of %s%s, by %s"
        .formatted(
            source.name(),
            factors.isEmpty() ? "" : " and adds up " + String.join(" * ", factors),
            byFile() ? "file" : byTime() ? "the day of " + by : by);
  }

  String sql() {
    String group = byTime() ? "CAST(%s AS DATE)".formatted(SqlWords.quote(by)) : SqlWords.quote(by);
    String sum =
        factors.stream()
            .map(SqlWords::quote)
            .collect(joining(" * ", ",\n  SUM(", ") AS " + total()));
    return """
    -- Backticks are needed only around a name that is a keyword or has a sign in it.
    SELECT
      %s AS %s,
      COUNT(*) AS row_count%s
    FROM %s
    GROUP BY %s
    """
        .formatted(
            group,
            SqlWords.quote(key()),
            factors.isEmpty() ? "" : sum,
            SqlWords.quote(source.name()),
            group);
  }

  String reportSql() {
    return "SELECT %s, row_count%s\nFROM %s\n"
        .formatted(SqlWords.quote(key()), factors.isEmpty() ? "" : ", " + total(), name());
  }

  /** Its rows are made up, so that none of the data is copied into the project. */
  String test() {
    List<String> groups =
        byDay() ? List.of("2025-01-01", "2025-01-01", "2025-01-02") : List.of("a", "a", "b");
    StringBuilder given = new StringBuilder();
    Map<String, Integer> totals = new LinkedHashMap<>();
    for (int row = 0; row < groups.size(); row++) {
      String group = groups.get(row);
      StringJoiner fields = new StringJoiner(", ", "      - {", "}\n");
      fields.add(
          YamlText.text(by) + ": " + (byTime() ? "\"%s 1%d:00:00\"".formatted(group, row) : group));
      int product = 1;
      for (int factor = 0; factor < factors.size(); factor++) {
        int value = row + factor + 1;
        fields.add(YamlText.text(factors.get(factor)) + ": " + value);
        product *= value;
      }
      totals.merge(group, product, Integer::sum);
      given.append(fields);
    }
    StringBuilder expected = new StringBuilder();
    totals.forEach(
        (group, total) ->
            expected.append(
                "    - {%s: %s, row_count: %d%s}\n"
                    .formatted(
                        YamlText.text(key()),
                        group,
                        Collections.frequency(groups, group),
                        factors.isEmpty() ? "" : ", " + total() + ": " + total)));
    return """
    # A column that is left out is null in a given row, and is not compared in an expected one.
    one_row_for_each_%s:
      table: %s
      given:
        %s:
    %s  expect:
    %s\
    """
        .formatted(dimension(), name(), YamlText.text(source.name()), given, expected);
  }
}
