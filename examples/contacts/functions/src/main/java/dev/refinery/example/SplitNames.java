package dev.refinery.example;

import java.util.regex.Pattern;
import org.apache.flink.table.functions.TableFunction;
import org.jspecify.annotations.Nullable;

/** A row for each of the names that were written into one field. */
public final class SplitNames extends TableFunction<String> {
  private static final long serialVersionUID = 1L;
  private static final Pattern SEPARATOR = Pattern.compile("(?i)[;&]|\\sand\\s");

  public void eval(@Nullable String names) {
    if (names != null) {
      SEPARATOR
          .splitAsStream(names)
          .map(String::strip)
          .filter(name -> !name.isEmpty())
          .forEach(this::collect);
    }
  }
}
