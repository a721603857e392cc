package dev.refinery.example;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.functions.AggregateFunction;
import org.jspecify.annotations.Nullable;

/** The text that occurs most often. Of several, the lowest wins, whichever came first. */
public final class Commonest extends AggregateFunction<String, Commonest.Counts> {
  private static final long serialVersionUID = 1L;

  /** Flink keeps this in its state, and needs the field public. */
  public static final class Counts {
    public Map<String, Long> byText = new HashMap<>();
  }

  @Override
  public Counts createAccumulator() {
    return new Counts();
  }

  public void accumulate(Counts counts, @Nullable String text) {
    add(counts, text, 1);
  }

  public void retract(Counts counts, @Nullable String text) {
    add(counts, text, -1);
  }

  private static void add(Counts counts, @Nullable String text, long change) {
    if (text != null && counts.byText.merge(text, change, Long::sum) == 0) {
      counts.byText.remove(text);
    }
  }

  @Override
  public @Nullable String getValue(Counts counts) {
    return counts.byText.entrySet().stream()
        .min(
            Map.Entry.<String, Long>comparingByValue(Comparator.reverseOrder())
                .thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(null);
  }
}
