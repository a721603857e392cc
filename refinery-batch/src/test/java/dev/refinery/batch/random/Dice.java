package dev.refinery.batch.random;

import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The chance in one generated query, and its names. */
final class Dice {
  final Random random;
  private int names;

  /** How many more tables may be joined, which bounds the result. */
  int joins;

  int subqueries;

  Dice(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    joins = upTo(3);
    subqueries = Math.max(0, upTo(3) - 1);
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  int upTo(int most) {
    return random.nextInt(most + 1);
  }

  <T> T of(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String of(String... choices) {
    return of(List.of(choices));
  }

  /** Makes one of the choices. */
  @SafeVarargs
  final <T> T any(Supplier<T>... choices) {
    return choices[random.nextInt(choices.length)].get();
  }

  <T> List<T> some(int least, int most, Supplier<T> item) {
    return Stream.generate(item).limit(least + upTo(most - least)).toList();
  }

  String name() {
    return "x" + ++names;
  }

  /** Text that differs between Refinery and DuckDB. */
  static String either(String ours, String theirs) {
    return "«" + ours + "»‹" + theirs + "›";
  }

  static String ours(String sql) {
    return sql.replaceAll("‹[^›]*›|[«»]", "");
  }

  static String theirs(String sql) {
    return sql.replaceAll("«[^»]*»|[‹›]", "");
  }
}
