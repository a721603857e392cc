package dev.refinery.schemas;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Small documents over few names, so that spellings, types and shapes collide often. */
public final class RandomDocuments {
  public sealed interface Node {
    String json();
  }

  /** A scalar or null, as JSON. */
  record Leaf(String json) implements Node {}

  public record Array(List<Node> elements) implements Node {
    @Override
    public String json() {
      return elements.stream().map(Node::json).collect(joining(", ", "[", "]"));
    }
  }

  public record Struct(List<Map.Entry<String, Node>> fields) implements Node {
    @Override
    public String json() {
      return fields.stream()
          .map(field -> '"' + field.getKey() + "\": " + field.getValue().json())
          .collect(joining(",", "{", "}"));
    }
  }

  private static final List<String> NAMES =
      List.of("id", "a", "A", "b", "a.b", "c", "seq", "_file", "", "é");
  private static final List<List<String>> FAMILIES =
      List.of(
          List.of("0", "-7", "17850.0", "\"12\"", "9007199254740993"),
          List.of("3", "4.5", "1e-7", "0.30000000000000004", "1e30"),
          List.of("5", "123456789012345678901234", "0.12345678901234567890123", "1e400"),
          List.of("\"1\"", "\"3,5\"", "\" 2.5\"", "\"1.234\"", "\"007\"", "\"\""),
          List.of("true", "\"FALSE\"", "\"x\"", "\"李\""),
          List.of("\"2031-03-04\"", "\"2031-03-04T05:06:07.25\"", "\"2031-03-04T05:06:07+02:00\""));

  private final Random random;
  private final int salt;
  private final double unruliness;

  public RandomDocuments(Random random) {
    this.random = random;
    this.salt = random.nextInt();
    this.unruliness = random.nextDouble() * random.nextDouble();
  }

  public Struct document() {
    return struct("", 0);
  }

  public Node scalar() {
    return new Leaf(oneOf(oneOf(FAMILIES)));
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Struct struct(String path, int depth) {
    List<Map.Entry<String, Node>> fields = new ArrayList<>();
    for (String name : NAMES) {
      if (random.nextInt(10) < (name.equals("id") ? 9 : 3)) {
        fields.add(
            random.nextInt(fields.size() + 1), Map.entry(name, node(path + "/" + name, depth + 1)));
      }
    }
    return new Struct(fields);
  }

  /** Each path has a usual shape, from which its values stray now and then. */
  private Node node(String path, int depth) {
    Random habit =
        random.nextDouble() < unruliness ? random : new Random((long) salt * path.hashCode());
    int shape = depth > 3 ? 9 : habit.nextInt(10);
    if (random.nextInt(10) == 0) {
      return new Leaf("null");
    }
    if (shape < 2) {
      return struct(path, depth);
    }
    if (shape < 4) {
      return new Array(
          random.ints(random.nextInt(3)).mapToObj(i -> node(path + "[]", depth + 1)).toList());
    }
    return new Leaf(oneOf(FAMILIES.get(habit.nextInt(FAMILIES.size()))));
  }
}
