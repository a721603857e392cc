package dev.refinery.model.yaml;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.Durations;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Secrets;
import dev.refinery.model.Spelling;
import dev.refinery.model.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * One key of the project file with its value. An accessor that finds a problem records it and
 * returns nothing. Messages quote values as written, so nothing from the environment shows in them.
 */
final class Setting {
  static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?}");

  private static final Pattern WORD = Pattern.compile("[^(),`\\s]+");

  private static final Duration SHORTEST = Duration.ofMillis(100);
  private static final Comparator<Place> READING_ORDER =
      Comparator.comparingInt(Place::line).thenComparingInt(Place::column);

  /** What the settings of one file share. A default had to stand in for the unreadable ones. */
  private record Shared(
      Map<String, String> environment, Problems problems, NavigableSet<Place> unreadable) {}

  private final String name;
  private final Place place;
  private final Node node;
  private final Shared shared;

  /** Whether its name is a guess at a misspelt one, which may not be what the value is for. */
  private boolean guessed;

  private Setting(String name, Place place, Node node, Shared shared) {
    this.name = name;
    this.place = place;
    this.node = node;
    this.shared = shared;
  }

  /** The whole of a file, which is named relative to the project. */
  static Setting root(
      String file, String text, Map<String, String> environment, Problems problems) {
    return new Setting(
        file,
        new Place(file, 1, 1),
        ProjectYaml.parse(file, text),
        new Shared(environment, problems, new TreeSet<>(READING_ORDER)));
  }

  String name() {
    return name;
  }

  Node node() {
    return node;
  }

  Place place() {
    return place;
  }

  /** Its place, which knows where its keys are written, or its items and each word of those. */
  Place placeWithNames() {
    Map<String, Place> names = new HashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        if (entry.getKeyNode() instanceof ScalarNode key) {
          names.putIfAbsent(key.getValue(), ProjectYaml.place(key.getStartMark()));
        }
      }
    }
    for (Setting item : items()) {
      if (item.node instanceof ScalarNode scalar) {
        Sql written = ScalarPlaces.of(place.file(), scalar);
        names.put(written.text(), written.place());
        WORD.matcher(written.text())
            .results()
            .forEach(word -> names.putIfAbsent(word.group(), written.placeOf(word.start())));
      }
    }
    return place.with(names);
  }

  /** The same value under the key that was probably meant. */
  Setting takenFor(String key) {
    Setting setting = new Setting(key, place, node, shared);
    setting.guessed = true;
    return setting;
  }

  /** Whether all of its value could be read. */
  boolean isSound() {
    Place next = shared.unreadable.ceiling(place);
    return next == null || READING_ORDER.compare(next, ProjectYaml.place(node.getEndMark())) >= 0;
  }

  /** Keeps what uses this name from being blamed for what is wrong here. */
  void doubt(String used) {
    shared.problems.doubt(used);
  }

  void report(String message) {
    report(place, message);
  }

  private void report(Place at, String message) {
    shared.unreadable.add(place);
    if (!guessed) {
      shared.problems.add(at, message);
    }
  }

  /** Reports a key that does not keep the rest from being read. */
  void reportKey(String message) {
    shared.problems.add(place, message);
  }

  /** As {@link #report}, but points at the value. */
  void reportValue(String message) {
    report(
        node instanceof ScalarNode scalar ? ScalarPlaces.of(place.file(), scalar).place() : place,
        message);
  }

  /** Reports a value that is not what the key takes. Not for secrets. */
  void reportExpected(String expected) {
    reportExpected(expected, "");
  }

  private void reportExpected(String expected, String hint) {
    reportValue("\"" + name + "\" must be " + expected + ", not \"" + written() + "\"." + hint);
  }

  boolean isMapping() {
    return node instanceof MappingNode;
  }

  /** The scalar before substitution. */
  String written() {
    return node instanceof ScalarNode scalar ? scalar.getValue() : "";
  }

  /** Any scalar, even an empty one or the word null. */
  Optional<String> anyText() {
    if (!(node instanceof ScalarNode scalar)) {
      report("\"" + name + "\" takes a single value here, not a list or a mapping.");
      return Optional.empty();
    }
    Matcher variables = VARIABLE.matcher(written());
    StringBuilder text = new StringBuilder();
    boolean complete = true;
    while (variables.find()) {
      String value = valueOf(variables);
      if (value == null) {
        complete = false;
        report(
            ScalarPlaces.of(place.file(), scalar).placeOf(variables.start()),
            "the environment variable %s is not set. Set it, or write ${%<s:-default}."
                .formatted(variables.group(1)));
      } else {
        // Between the quotes of a JAAS line, a password's own quotes must not end it.
        boolean quoted =
            name.endsWith("jaas.config") && written().startsWith("\"", variables.start() - 1);
        variables.appendReplacement(
            text, Matcher.quoteReplacement(quoted ? Secrets.quoted(value) : value));
      }
    }
    return complete ? Optional.of(variables.appendTail(text).toString()) : Optional.empty();
  }

  private @Nullable String valueOf(MatchResult variable) {
    String value = shared.environment.get(variable.group(1));
    String fallback = variable.group(2);
    return fallback != null && (value == null || value.isEmpty()) ? fallback : value;
  }

  Optional<String> text() {
    Optional<String> text = anyText();
    if (isNull() || text.filter(String::isEmpty).isPresent()) {
      report("\"" + name + "\" needs a value.");
      return Optional.empty();
    }
    return text;
  }

  /** The value that {@code parser} makes of the text, or a report of what was expected. */
  <T> Optional<T> parsed(String expected, Function<String, Optional<T>> parser) {
    return parsed(expected, List.of(), parser);
  }

  private <T> Optional<T> parsed(
      String expected, List<String> words, Function<String, Optional<T>> parser) {
    Optional<String> text = text();
    Optional<T> value = text.flatMap(parser);
    if (text.isPresent() && value.isEmpty()) {
      reportExpected(expected, Spelling.didYouMean(written(), words));
    }
    return value;
  }

  Optional<Integer> integer(int least, int most) {
    return parsed(
        "a whole number from " + least + " to " + most,
        text ->
            Optional.of(text)
                .filter(digits -> digits.matches("[0-9]{1,9}"))
                .map(Integer::valueOf)
                .filter(number -> number >= least && number <= most));
  }

  Optional<Duration> duration() {
    return parsed(
        "a time of at least 100ms, such as 10s (units: ms, s, m, h, d)",
        text -> Durations.parse(text).filter(duration -> duration.compareTo(SHORTEST) >= 0));
  }

  Optional<Boolean> flag() {
    return oneOf(List.of("true", "false")).map(Boolean::valueOf);
  }

  Optional<String> oneOf(List<String> words) {
    return parsed(
        String.join(" or ", words),
        words,
        text -> words.stream().filter(text::equalsIgnoreCase).findFirst());
  }

  <E extends Enum<E>> Optional<E> choice(Class<E> type) {
    List<String> words =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    return oneOf(words)
        .map(word -> Enum.valueOf(type, word.toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  Optional<Sql> sql() {
    return text()
        .map(
            text ->
                ScalarPlaces.substituted(
                    ScalarPlaces.of(place.file(), (ScalarNode) node),
                    text,
                    VARIABLE.matcher(written()).results().toList(),
                    variable -> requireNonNull(valueOf(variable)).length()));
  }

  /** The items of a list; any other value is a list of one. */
  List<Setting> items() {
    if (node instanceof SequenceNode list) {
      return list.getValue().stream().map(item -> child(name, item, item)).toList();
    }
    return List.of(this);
  }

  List<String> texts() {
    return items().stream().flatMap(item -> item.text().stream()).toList();
  }

  /** A list of column names, each at most once. */
  List<String> columns() {
    List<String> columns = new ArrayList<>();
    for (Setting item : items()) {
      Optional<String> column = item.text();
      if (column.isPresent() && columns.stream().anyMatch(column.get()::equalsIgnoreCase)) {
        item.report("\"" + name + "\" names \"" + item.written() + "\" twice.");
      }
      column.ifPresent(columns::add);
    }
    return List.copyOf(columns);
  }

  /** The entries of a mapping whose keys are the user's own names. */
  List<Setting> entries() {
    if (!(node instanceof MappingNode mapping)) {
      if (!isNull()) {
        report("\"" + name + "\" must be a mapping, with entries of the form \"key: value\".");
      }
      return List.of();
    }
    Map<String, Setting> seen = new HashMap<>();
    List<Setting> entries = new ArrayList<>();
    for (NodeTuple tuple : mapping.getValue()) {
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        child(name, tuple.getKeyNode(), node).report("a key must be a plain name.");
        continue;
      }
      Setting entry = child(key.getValue(), key, tuple.getValueNode());
      Setting first = seen.putIfAbsent(entry.name, entry);
      if (first == null) {
        entries.add(entry);
      } else {
        entry.report(
            "duplicate key \"%s\", first on line %s. Keep one."
                .formatted(entry.name, first.place.line()));
      }
    }
    return entries;
  }

  /** One entry of a mapping, whatever others it has. */
  Optional<Setting> entry(String key) {
    return entries().stream().filter(entry -> entry.name.equals(key)).findFirst();
  }

  /** A mapping that may hold only the given keys. */
  Section section(String... keys) {
    return section(Map.of(), keys);
  }

  Section section(Map<String, String> elsewhere, String... keys) {
    return new Section(this, List.of(keys), elsewhere);
  }

  private boolean isNull() {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && List.of("", "~", "null").contains(scalar.getValue());
  }

  private Setting child(String childName, Node start, Node value) {
    return new Setting(childName, ProjectYaml.place(start.getStartMark()), value, shared);
  }
}
