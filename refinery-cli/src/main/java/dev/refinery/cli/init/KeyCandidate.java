package dev.refinery.cli.init;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Columns that, by their names and places, could be a source's identity.
 *
 * @param rowsMin how many rows must bear that out; more where the names say less
 */
record KeyCandidate(List<String> columns, int rowsMin) {
  private static final int ROWS_FOR_A_GUESS = 10;

  /** The likeliest first. {@code sources} are the names of all the project's. */
  static List<KeyCandidate> of(String source, RowType columns, List<String> sources) {
    List<String> names = columns.getFieldNames();
    Predicate<String> usable =
        name ->
            YamlText.canBeValue(name)
                && Figures.canIdentify(columns.getTypeAt(names.indexOf(name)));
    List<String> ids = names.stream().filter(usable).filter(NameHints::isIdentifier).toList();
    List<KeyCandidate> candidates = new ArrayList<>();
    Optional<String> line =
        names.stream().filter(usable).filter(NameHints::isLineNumber).findFirst();
    // With lines, an identifier is that of their order, even if each order has had just one.
    Optional<String> owner =
        ids.stream()
            .filter(name -> NameHints.hasLines(name) || name.equals(names.get(0)))
            .filter(name -> !NameHints.isLineNumber(name))
            .max(Comparator.comparing(NameHints::hasLines));
    ids.stream()
        .filter(NameHints::isBareId)
        .forEach(name -> candidates.add(new KeyCandidate(List.of(name), 1)));
    if (line.isPresent() && owner.isPresent()) {
      candidates.add(new KeyCandidate(List.of(owner.get(), line.get()), 1));
    }
    ids.stream()
        .filter(name -> NameHints.identifies(name, source))
        .forEach(name -> candidates.add(new KeyCandidate(List.of(name), 1)));
    if (ids.isEmpty() || !ids.get(0).equals(names.get(0))) {
      return candidates;
    }
    String first = names.get(0);
    if (Stream.concat(sources.stream(), NameHints.of(source).stream())
        .noneMatch(it -> NameHints.identifies(first, it))) {
      candidates.add(new KeyCandidate(List.of(first), ROWS_FOR_A_GUESS));
    }
    // A row for each pair of things, or for each thing and day, and hardly anything else.
    if (names.size() > 1
        && names.size() <= 4
        && !NameHints.identifies(first, source)
        && (ids.contains(names.get(1))
            || (columns.getTypeAt(1) instanceof DateType && YamlText.canBeValue(names.get(1))))) {
      candidates.add(new KeyCandidate(names.subList(0, 2), ROWS_FOR_A_GUESS));
    }
    return candidates;
  }
}
