package dev.refinery.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A project folder, read and validated. Lists keep the order of the project file.
 *
 * @param published the qualified names of the tables that have a topic, which has that name too
 */
public record Project(
    String name,
    Path folder,
    Duration commitEvery,
    List<Source> sources,
    List<DerivedTable> tables,
    List<Consumer> consumers,
    List<UserFunction> functions,
    Housekeeping housekeeping,
    Map<String, Profile> profiles,
    Set<String> published,
    Secrets secrets) {

  /** The file that makes a folder a project. */
  public static final String FILE = "refinery.yaml";

  public Project withSources(UnaryOperator<Source> change) {
    return new Project(
        name,
        folder,
        commitEvery,
        sources.stream().map(change).toList(),
        tables,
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
        tables.stream().filter(table).toList(),
        consumers.stream()
            .map(consumer -> consumer.only(table))
            .filter(consumer -> !consumer.tables().isEmpty())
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
