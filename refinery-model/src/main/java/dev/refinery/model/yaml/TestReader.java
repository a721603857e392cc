package dev.refinery.model.yaml;

import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.TestCase;
import dev.refinery.model.TestValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Reads the YAML files under a project's {@code tests}. Variables are plain text in them. */
public final class TestReader {
  public static final String FOLDER = "tests";

  /** Aliases can multiply a small file, or make it contain itself. */
  private static final int VALUES_MAX = 1_000_000;

  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private int values;

  private TestReader() {}

  /** The tests in the order of their files' names, less those that {@code problems} hears of. */
  public static List<TestCase> read(Project project, Problems problems) {
    List<TestCase> tests = new ArrayList<>();
    for (String file : files(project.folder())) {
      String text = ProjectText.read(project.folder(), file);
      if (text.lines().map(String::strip).allMatch(it -> it.isEmpty() || it.startsWith("#"))) {
        continue;
      }
      List<Setting> entries = Setting.root(file, text, Map.of(), problems).entries();
      if (entries.stream().anyMatch(it -> it.name().equals("table") && !it.isMapping())) {
        entries.get(0).report("a test needs a name. Indent these keys under a line \"my_test:\".");
        continue;
      }
      TestReader reader = new TestReader();
      for (Setting entry : entries) {
        int known = problems.count();
        reader.test(entry).filter(test -> problems.count() == known).ifPresent(tests::add);
      }
    }
    return tests;
  }

  private static List<String> files(Path project) {
    Path folder = project.resolve(FOLDER);
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(Files::isRegularFile)
          .map(path -> project.relativize(path).toString())
          .filter(name -> name.matches("(?is).*\\.ya?ml") && !name.contains("/."))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw RefineryException.invalid(FOLDER + " cannot be read: " + e);
    }
  }

  private Optional<TestCase> test(Setting entry) {
    Section test = entry.section("table", "given", "expect", "rejects");
    List<TestCase.Given> given =
        test.entries("given").stream()
            .map(table -> new TestCase.Given(table.name(), table.place(), rows(table)))
            .toList();
    List<TestValue.Fields> expected = test.require("expect").map(this::rows).orElse(List.of());
    List<TestValue.Fields> rejects = test.get("rejects").map(this::rows).orElse(null);
    return test.require("table")
        .flatMap(table -> table.text().map(name -> new TestValue.Scalar(table.place(), name, true)))
        .map(table -> new TestCase(entry.name(), entry.place(), table, given, expected, rejects));
  }

  private List<TestValue.Fields> rows(Setting list) {
    List<TestValue.Fields> rows = new ArrayList<>();
    for (Setting item : list.items()) {
      if (value(item, 0) instanceof TestValue.Fields row) {
        rows.add(row);
      } else {
        item.report(
            "\"%s\" takes a list of rows, each like {id: 1, name: Ann}. For no rows, write []."
                .formatted(list.name()));
      }
    }
    return rows;
  }

  private TestValue value(Setting setting, int depth) {
    Place place = setting.place();
    if (++values > VALUES_MAX || depth > ProjectYaml.DEPTH_MAX) {
      throw RefineryException.invalid(
          place, "with its aliases, the file is past the limit of a million values or 20 levels.");
    } else if (setting.node() instanceof MappingNode) {
      Map<String, TestValue> fields = new LinkedHashMap<>();
      for (Setting entry : setting.entries()) {
        if (entry.name().matches("[0-9.]+")
            && entry.node() instanceof ScalarNode scalar
            && scalar.isPlain()
            && entry.written().isEmpty()) {
          entry.report(
              "a comma ends a value inside { }. Write a number as 1200.5, and text in quotes.");
        }
        fields.put(entry.name(), value(entry, depth + 1));
      }
      return new TestValue.Fields(place, fields);
    } else if (setting.node() instanceof SequenceNode) {
      return new TestValue.Items(
          place, setting.items().stream().map(item -> value(item, depth + 1)).toList());
    }
    boolean plain = setting.node() instanceof ScalarNode scalar && scalar.isPlain();
    return plain && NULLS.contains(setting.written())
        ? new TestValue.Null(place)
        : new TestValue.Scalar(place, setting.written(), !plain);
  }
}
