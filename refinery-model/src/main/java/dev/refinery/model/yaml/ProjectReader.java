package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Housekeeping;
import dev.refinery.model.Problems;
import dev.refinery.model.Profile;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.UserFunction;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and validates a project folder. */
public final class ProjectReader {
  private static final Duration DEFAULT_COMMIT_EVERY = Duration.ofSeconds(10);

  private ProjectReader() {}

  /**
   * Reads the project, with {@code ${NAME}} taken from {@code environment}.
   *
   * @param profile the one profile to return; the others may name variables that are not set
   * @throws RefineryException with every problem found, one a line
   */
  public static Project read(
      Path folder, Map<String, String> environment, @Nullable String profile) {
    Problems problems = new Problems();
    Project project = read(folder, environment, profile, problems);
    problems.throwIfAny();
    return project;
  }

  /**
   * Reads as much of a project as it can, so that its SQL can be checked too. The result must not
   * be run unless {@code problems} stays empty.
   *
   * @throws RefineryException if the file is missing, or is not YAML
   */
  public static Project read(
      Path folder, Map<String, String> environment, @Nullable String profile, Problems problems) {
    Path home = ProjectText.locate(folder);
    String text = ProjectText.read(home, Project.FILE);
    Setting root = Setting.root(Project.FILE, text, environment, problems);
    Section file =
        root.section(
            "name",
            "commit_every",
            "sources",
            "tables",
            "consumers",
            "functions",
            "retain",
            "profiles");
    String name = file.require("name").flatMap(ProjectReader::name).orElse("unnamed");
    List<Setting> sources = file.entries("sources");
    if (sources.isEmpty()) {
      file.get("sources").orElse(root).report("a project needs an entry under \"sources\".");
    }
    List<Setting> profiles = file.entries("profiles");
    Names phaseOneTables = new Names();
    List<Source> declared = sources(sources, name, phaseOneTables);
    List<DerivedTable> tables =
        new TableReader(home, "tables").read(file.entries("tables"), phaseOneTables);
    List<Consumer> consumers =
        new ConsumerReader(home, phaseOneTables, problems)
            .read(file.entries("consumers"), profiles, profile);
    Map<String, Profile> chosen =
        ProfileReader.read(file.get("profiles").orElse(root), profiles, profile);
    Project project =
        new Project(
            name,
            home,
            file.get("commit_every").flatMap(Setting::duration).orElse(DEFAULT_COMMIT_EVERY),
            declared,
            tables,
            consumers,
            functions(file.entries("functions")),
            file.get("retain").map(ProjectReader::housekeeping).orElse(Housekeeping.DEFAULT),
            chosen,
            new PublishReader(problems).read(file, name, declared, tables, consumers),
            SecretsReader.read(text, environment, declared, consumers, chosen.values()));
    PostgresInputReader.requireOwnSlots(project.sources(), problems);
    profiles.forEach(entry -> ProfileReader.requireRegistry(project, entry));
    Parents.check(project, problems);
    return project;
  }

  private static List<Source> sources(List<Setting> entries, String project, Names phaseOneTables) {
    List<Source> sources = new ArrayList<>();
    for (Setting entry : entries) {
      if (phaseOneTables.declare(entry)) {
        Source source = SourceReader.read(entry, project);
        if (source.history()) {
          phaseOneTables.takeFor(entry, source.historyName(), "the history of");
        }
        sources.add(source);
      }
    }
    return List.copyOf(sources);
  }

  private static Optional<String> name(Setting setting) {
    return setting.parsed(
        Names.RULE, text -> Optional.of(text).filter(Names.VALID.asMatchPredicate()));
  }

  private static List<UserFunction> functions(List<Setting> entries) {
    Names names = new Names();
    return entries.stream()
        .filter(names::declare)
        .map(entry -> new UserFunction(entry.name(), entry.place(), entry.text().orElse("")))
        .toList();
  }

  private static Housekeeping housekeeping(Setting setting) {
    Section retain = setting.section("snapshots", "commits", "orphans");
    return new Housekeeping(
        retain.get("snapshots").flatMap(Setting::duration).orElse(Housekeeping.DEFAULT.snapshots()),
        retain.get("commits").flatMap(Setting::duration).orElse(Housekeeping.DEFAULT.commits()),
        retain.get("orphans").flatMap(Setting::duration).orElse(Housekeeping.DEFAULT.orphans()));
  }
}
