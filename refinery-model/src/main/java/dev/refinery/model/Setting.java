package dev.refinery.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.ScalarStyle;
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

  private final String name;
  private final Place place;
  private final Node node;
  private final Map<String, String> environment;
  private final Problems problems;

  Setting(String name, Place place, Node node, Map<String, String> environment, Problems problems) {
    this.name = name;
    this.place = place;
    this.node = node;
    this.environment = environment;
    this.problems = problems;
  }

  String name() {
    return name;
  }

  Place place() {
    return place;
  }

  void report(String message) {
    problems.add(place, message);
  }

  /** Reports a value that is not what the key takes. Not for secrets. */
  void reportExpected(String expected) {
    report("\"" + name + "\" must be " + expected + ", not \"" + written() + "\".");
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
    if (!(node instanceof ScalarNode)) {
      report("\"" + name + "\" takes a single value here, not a list or a mapping.");
      return Optional.empty();
    }
    Matcher variables = VARIABLE.matcher(written());
    StringBuilder text = new StringBuilder();
    boolean complete = true;
    while (variables.find()) {
      String value = environment.get(variables.group(1));
      String fallback = variables.group(2);
      if (fallback != null && (value == null || value.isEmpty())) {
        value = fallback;
      }
      if (value == null) {
        complete = false;
        report(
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
    Optional<String> text = text();
    Optional<T> value = text.flatMap(parser);
    if (text.isPresent() && value.isEmpty()) {
      reportExpected(expected);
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

  Optional<Boolean> flag() {
    return oneOf(List.of("true", "false")).map(Boolean::valueOf);
  }

  Optional<String> oneOf(List<String> words) {
    return parsed(
        String.join(" or ", words),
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
    boolean startsBelow =
        node instanceof ScalarNode scalar
            && (scalar.getScalarStyle() == ScalarStyle.LITERAL
                || scalar.getScalarStyle() == ScalarStyle.FOLDED);
    int line = ProjectYaml.place(node.getStartMark()).line() + (startsBelow ? 1 : 0);
    return text().map(text -> new Sql(text, new Place(place.file(), line)));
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

  /** A mapping that may hold only the given keys. */
  Section section(String... keys) {
    return new Section(this, List.of(keys));
  }

  private boolean isNull() {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && List.of("", "~", "null").contains(scalar.getValue());
  }

  private Setting child(String childName, Node start, Node value) {
    return new Setting(
        childName, ProjectYaml.place(start.getStartMark()), value, environment, problems);
  }
}
