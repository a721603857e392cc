package dev.refinery.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A project folder, read and validated. Lists keep the order of the project file.
 *
 * @param definitions all under {@code tables}, stored or not
 * @param published the qualified names of the tables that have a topic, which has that name too
 */
public record Project(
    String name,
    Path folder,
    Duration commitEvery,
    List<Source> sources,
    List<DerivedTable> definitions,
    List<Consumer> consumers,
    List<UserFunction> functions,
    Housekeeping housekeeping,
    Map<String, Profile> profiles,
    Set<String> published,
    Secrets secrets) {

  /** The file that makes a folder a project. */
  public static final String FILE = "refinery.yaml";

  /** The derived tables of phase 1 that are stored. */
  public List<DerivedTable> tables() {
    return definitions.stream().filter(table -> !table.view()).toList();
  }

  /** Those of phase 1 and of every consumer. */
  public Stream<DerivedTable> allDefinitions() {
    return Stream.concat(
        definitions.stream(),
        consumers.stream().flatMap(consumer -> consumer.definitions().stream()));
  }

  public Project withSources(UnaryOperator<Source> change) {
    return new Project(
        name,
        folder,
        commitEvery,
        sources.stream().map(change).toList(),
        definitions,
        consumers,
        functions,
        housekeeping,
        profiles,
        published,
        secrets);
  }

  /** The project with just these sources and tables. A consumer that has none left is gone. */
  public Project only(Predicate<Source> source, Predicate<DerivedTable> table) {
    return new Project(
        name,
        folder,
        commitEvery,
        sources.stream().filter(source).toList(),
        definitions.stream().filter(table).toList(),
        consumers.stream()
            .map(consumer -> consumer.only(table))
            .filter(consumer -> !consumer.definitions().isEmpty())
            .toList(),
        functions,
        housekeeping,
        profiles,
        published,
        secrets);
  }

  /** Where embedded services, checkpoints and logs live. */
  public Path stateFolder() {
    return folder.resolve(".refinery");
  }
}
