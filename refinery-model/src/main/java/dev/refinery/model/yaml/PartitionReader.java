package dev.refinery.model.yaml;

import dev.refinery.model.PartitionField;
import dev.refinery.model.PartitionField.Transform;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code partition_by}. */
final class PartitionReader {
  private static final String COLUMN = "\\s*`?([^(),`\\s](?:[^(),`]*[^(),`\\s])?)`?\\s*";
  private static final Pattern IDENTITY = Pattern.compile(COLUMN);
  private static final Pattern UNARY =
      Pattern.compile("(?i)(identity|year|month|day|hour)s?\\s*\\(" + COLUMN + "\\)");
  private static final Pattern SIZED =
      Pattern.compile("(?i)(bucket|truncate)\\s*\\(\\s*([1-9][0-9]{0,8})\\s*," + COLUMN + "\\)");

  private PartitionReader() {}

  static List<PartitionField> read(Section table) {
    Deque<Setting> items =
        new ArrayDeque<>(table.get("partition_by").map(Setting::items).orElse(List.of()));
    List<PartitionField> fields = new ArrayList<>();
    while (!items.isEmpty()) {
      Setting item = items.remove();
      Optional<String> text = item.text();
      String written = item.written();
      // YAML splits [bucket(16, id)] at the comma.
      if (written.contains("(") && !written.contains(")") && !items.isEmpty()) {
        Setting rest = items.remove();
        text = text.flatMap(start -> rest.text().map(end -> start + ", " + end));
        written += ", " + rest.written();
      }
      Optional<PartitionField> field = text.flatMap(PartitionReader::parse);
      if (field.filter(fields::contains).isPresent()) {
        item.report("\"partition_by\" names \"" + written + "\" twice.");
      } else if (text.isPresent() && field.isEmpty()) {
        item.report(
            "cannot partition by \""
                + written
                + "\". Write a column, year(x), month(x), day(x), hour(x), bucket(16, x) or"
                + " truncate(4, x).");
      }
      field.ifPresent(fields::add);
    }
    return List.copyOf(fields);
  }

  private static Optional<PartitionField> parse(String text) {
    Matcher unary = UNARY.matcher(text);
    if (unary.matches()) {
      return Optional.of(new PartitionField(transform(unary), unary.group(2), 0));
    }
    Matcher sized = SIZED.matcher(text);
    if (sized.matches()) {
      return Optional.of(
          new PartitionField(transform(sized), sized.group(3), Integer.parseInt(sized.group(2))));
    }
    return Optional.of(IDENTITY.matcher(text))
        .filter(Matcher::matches)
        .map(identity -> new PartitionField(Transform.IDENTITY, identity.group(1), 0));
  }

  private static Transform transform(Matcher call) {
    return Transform.valueOf(call.group(1).toUpperCase(Locale.ROOT));
  }
}
