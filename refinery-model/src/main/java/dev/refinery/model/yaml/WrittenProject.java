package dev.refinery.model.yaml;

import static java.util.stream.Collectors.toSet;

import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.scanner.Scanner;
import org.snakeyaml.engine.v2.scanner.ScannerImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.tokens.ScalarToken;

/** The project file as it is written, for handing it on to a cluster that fills it in itself. */
public final class WrittenProject {
  /** Aliases can repeat a part of the file without end. */
  private static final int NODES_MAX = 1_000_000;

  private static final int DEPTH_MAX = 40;

  private record Found(WrittenValue value, ScalarNode node) {}

  private final String text;
  private final Set<String> profiles;
  private final List<Found> found = new ArrayList<>();

  /** The consumers whose destinations are a profile's. */
  private final Set<String> replaced;

  private int nodes;

  /** Reads the file for use with these profiles. */
  public WrittenProject(Path folder, Set<String> profiles) {
    this.profiles = profiles;
    text = ProjectText.read(ProjectText.locate(folder), Project.FILE);
    walk(ProjectYaml.parse(Project.FILE, text), List.of(), "", 0);
    replaced =
        found.stream()
            .map(Found::value)
            .filter(value -> value.isUnder("to") && profiles.contains(value.keys().get(1)))
            .map(value -> value.keys().get(3))
            .collect(toSet());
  }

  /** Every scalar but those of other profiles, and of destinations that a profile replaces. */
  public List<WrittenValue> values() {
    return found.stream().map(Found::value).filter(this::isUsed).toList();
  }

  /**
   * The file without what its comments say, other profiles' values, and the connections of replaced
   * destinations, any of which may be a secret. Its lines keep their numbers.
   */
  public String withoutOthersSecrets() {
    Set<ScalarNode> used =
        found.stream().filter(at -> isUsed(at.value)).map(Found::node).collect(toSet());
    StringBuilder shown = new StringBuilder(text);
    found.stream()
        .filter(at -> at.value.profile().isPresent() || at.value.isConnection())
        .filter(at -> !at.value.text().isEmpty() && !used.contains(at.node))
        .map(Found::node)
        .distinct()
        .sorted(Comparator.comparingInt(this::start).reversed())
        .forEach(
            node -> {
              int end = index(text, node.getEndMark());
              shown.replace(
                  start(node),
                  end,
                  node.getAnchor().map(anchor -> "&" + anchor.getValue() + " ").orElse("")
                      + "hidden"
                      + text.substring(start(node), end).replaceAll("[^\n]", ""));
            });
    return withEmptyComments(shown.toString());
  }

  /** The sign stays, as a blank line in its place could become part of a block of text. */
  private static String withEmptyComments(String yaml) {
    BitSet values = new BitSet();
    LoadSettings settings = ProjectYaml.settings(Project.FILE, yaml);
    Scanner scanner = new ScannerImpl(settings, new StreamReader(settings, yaml));
    while (scanner.hasNext()) {
      if (scanner.next() instanceof ScalarToken scalar) {
        int start = index(yaml, scalar.getStartMark());
        int end = index(yaml, scalar.getEndMark());
        boolean block =
            scalar.getStyle() == ScalarStyle.LITERAL || scalar.getStyle() == ScalarStyle.FOLDED;
        // The line that opens a block can have a comment.
        values.set(
            block
                ? start + yaml.substring(start, end).lines().findFirst().orElse("").length()
                : start,
            end);
      }
    }
    StringBuilder shown = new StringBuilder();
    boolean inComment = false;
    for (int i = 0; i < yaml.length(); i++) {
      char next = yaml.charAt(i);
      inComment &= next != '\n' && next != '\r';
      if (!inComment) {
        shown.append(next);
        inComment = next == '#' && !values.get(i);
      }
    }
    return shown.toString();
  }

  private static int index(String yaml, Optional<Mark> mark) {
    return yaml.offsetByCodePoints(0, mark.orElseThrow().getIndex());
  }

  private int start(Node node) {
    return index(text, node.getStartMark());
  }

  private boolean isUsed(WrittenValue value) {
    List<String> keys = value.keys();
    if (keys.size() > 2 && keys.get(0).equals("consumers") && keys.get(2).equals("to")) {
      return !replaced.contains(keys.get(1));
    }
    return value.profile().map(profiles::contains).orElse(true);
  }

  private void walk(Node node, List<String> keys, String type, int depth) {
    Place place = ProjectYaml.place(node.getStartMark());
    if (++nodes > NODES_MAX || depth > DEPTH_MAX) {
      throw RefineryException.invalid(place, "aliases repeat this too often. Use fewer.");
    }
    if (node instanceof ScalarNode scalar && !keys.isEmpty()) {
      found.add(new Found(new WrittenValue(keys, place, scalar.getValue(), type), scalar));
    } else if (node instanceof SequenceNode list) {
      list.getValue().forEach(item -> walk(item, keys, "", depth + 1));
    } else if (node instanceof MappingNode mapping) {
      String own =
          mapping.getValue().stream()
              .filter(entry -> textOf(entry.getKeyNode()).equals("type"))
              .map(entry -> textOf(entry.getValueNode()))
              .findFirst()
              .orElse("");
      for (NodeTuple entry : mapping.getValue()) {
        List<String> deeper =
            Stream.concat(keys.stream(), Stream.of(textOf(entry.getKeyNode()))).toList();
        walk(entry.getValueNode(), deeper, own, depth + 1);
      }
    }
  }

  private static String textOf(Node node) {
    return node instanceof ScalarNode scalar ? scalar.getValue() : "";
  }
}
