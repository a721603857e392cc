package dev.refinery.tpc;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one text asks of columns by comparing them with constants. Few rows pass unless they are
 * made to.
 */
final class Filters {
  private static final String NUMBER = "-?[\\d.]++(?: \\+ \\d++)?";
  private static final Pattern CONSTANT = Pattern.compile("'([^']*)'|" + NUMBER);
  private static final Pattern COMPARISON =
      Pattern.compile(
          "(\\w+)(?:, 1, \\d\\))? (=|>|like|in|between) (\\([^()]*\\)|'[^']*'|%1$s(?: and %1$s)?)"
              .formatted(NUMBER));

  /**
   * In a smaller table, a row serves some other texts too, in the columns that its own leaves free.
   */
  private static final int DIMENSION_ROWS = 500;

  private static final int OTHER_TEXTS = 8;

  /** Some rows must fail the filters too. */
  private static final int UNTOUCHED_ONE_IN = 4;

  private final ListMultimap<String, Function<Random, String>> values =
      MultimapBuilder.linkedHashKeys().arrayListValues().build();

  Filters(String text) {
    COMPARISON
        .matcher(text.replaceAll("\\s+", " "))
        .results()
        .filter(found -> !found.group(3).contains("select"))
        .forEach(this::add);
  }

  private void add(MatchResult comparison) {
    String column = comparison.group(1);
    List<String> constants =
        CONSTANT.matcher(comparison.group(3)).results().map(Filters::constant).toList();
    switch (comparison.group(2)) {
      case "between" -> {
        if (constants.size() == 2) {
          values.put(
              column, between(new BigDecimal(constants.get(0)), new BigDecimal(constants.get(1))));
        }
      }
      case ">" -> {
        BigDecimal least = new BigDecimal(constants.get(0)).add(BigDecimal.ONE);
        values.put(column, between(least, least.add(least)));
      }
      default -> constants.forEach(constant -> values.put(column, random -> constant));
    }
  }

  private static String constant(MatchResult found) {
    return found.group(1) != null
        ? found.group(1).replace("%", "")
        : Pattern.compile(" \\+ ")
            .splitAsStream(found.group())
            .map(BigDecimal::new)
            .reduce(BigDecimal.ZERO, BigDecimal::add)
            .toPlainString();
  }

  private static Function<Random, String> between(BigDecimal least, BigDecimal most) {
    long steps = most.subtract(least).movePointRight(least.scale()).longValue();
    return random ->
        least.add(BigDecimal.valueOf(random.nextLong(steps + 1), least.scale())).toPlainString();
  }

  /** Gives each row the values that one text asks for, taking the texts in turn. */
  static void satisfy(Collection<Filters> all, Source source, Random random) {
    List<String> columns =
        source.attributes().stream().filter(column -> !column.endsWith("_sk")).toList();
    List<Filters> own =
        all.stream().filter(each -> columns.stream().anyMatch(each.values::containsKey)).toList();
    if (own.isEmpty() || source.isCalendar()) {
      return;
    }
    int others = source.rows().size() < DIMENSION_ROWS ? Math.min(OTHER_TEXTS, own.size()) : 0;
    for (int i = 0; i < source.rows().size(); i++) {
      Map<String, @Nullable String> row = source.rows().get(i);
      if (i % UNTOUCHED_ONE_IN < UNTOUCHED_ONE_IN - 1) {
        random
            .ints(others, 0, own.size())
            .forEach(other -> own.get(other).satisfy(row, columns, random));
        own.get((i - i / UNTOUCHED_ONE_IN) % own.size()).satisfy(row, columns, random);
      }
    }
  }

  private void satisfy(Map<String, @Nullable String> row, List<String> columns, Random random) {
    for (String column : columns) {
      List<Function<Random, String>> choices = values.get(column);
      if (!choices.isEmpty()) {
        row.put(column, choices.get(random.nextInt(choices.size())).apply(random));
      }
    }
  }
}
