package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Housekeeping;
import dev.refinery.model.Problems;
import dev.refinery.model.Profile;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import dev.refinery.model.UserFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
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
    Path home = locate(folder);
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
    Names pureTables = new Names();
    List<Source> declared = sources(sources, name, pureTables);
    List<DerivedTable> tables =
        new TableReader(home, "tables").read(file.entries("tables"), pureTables);
    List<Consumer> consumers =
        new ConsumerReader(home, pureTables, problems)
            .read(file.entries("consumers"), profiles, profile);
    Map<String, Profile> chosen =
        chosenProfile(file.get("profiles").orElse(root), profiles, profile);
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
    profiles.forEach(entry -> requireRegistry(project, entry));
    Parents.check(project, problems);
    return project;
  }

  private static List<Source> sources(List<Setting> entries, String project, Names pureTables) {
    List<Source> sources = new ArrayList<>();
    for (Setting entry : entries) {
      if (pureTables.declare(entry)) {
        Source source = SourceReader.read(entry, project);
        if (source.history()) {
          pureTables.takeFor(entry, source.historyName(), "the history of");
        }
        sources.add(source);
      }
    }
    return List.copyOf(sources);
  }

  /** The embedded registry does not have the ids that another Kafka's records name. */
  private static void requireRegistry(Project project, Setting entry) {
    Profile profile = project.profiles().get(entry.name());
    if (profile != null && !profile.kafka().isEmpty() && profile.registry().isEmpty()) {
      project.sources().stream()
          .filter(source -> source.format().needsRegistry())
          .findFirst()
          .ifPresent(
              source ->
                  entry.report(
                      "a profile with \"kafka\" needs \"registry\" too, as the source \"%s\" reads Avro. Give it the \"url\" of the registry that the topic's producers use."
                          .formatted(source.name())));
      project.published().stream()
          .findFirst()
          .ifPresent(
              table ->
                  entry.report(
                      "a profile with \"kafka\" needs \"registry\" too, as %s is published. Give it the \"url\" of the registry that subscribers use."
                          .formatted(table)));
    }
  }

  static Path locate(Path folder) {
    if (!Files.isRegularFile(folder.resolve(Project.FILE))) {
      throw RefineryException.invalid(
          "There is no %s in %s. Name the project's folder with -p."
              .formatted(Project.FILE, folder.toAbsolutePath().normalize()));
    }
    try {
      return folder.toRealPath();
    } catch (IOException e) {
      throw RefineryException.invalid("The folder " + folder + " cannot be read: " + e);
    }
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

  private static Map<String, Profile> chosenProfile(
      Setting owner, List<Setting> profiles, @Nullable String chosen) {
    Map<String, Profile> found = Map.of();
    for (Setting entry : profiles) {
      Section profile = entry.section("kafka", "registry", "catalog", "flink", "to", "kubernetes");
      List<Setting> kafka = profile.entries("kafka");
      List<Setting> registry = profile.entries("registry");
      if (!registry.isEmpty() && registry.stream().noneMatch(each -> each.name().equals("url"))) {
        registry.get(0).report("\"registry\" needs \"url\".");
      }
      List<Setting> catalog = profile.entries("catalog");
      List<Setting> flink = profile.entries("flink");
      Optional<Section> kubernetes = profile.get("kubernetes").map(KubernetesReader::section);
      if (entry.name().equals(chosen)) {
        found =
            Map.of(
                entry.name(),
                new Profile(
                    values(kafka),
                    values(registry),
                    values(catalog),
                    values(flink),
                    kubernetes.map(KubernetesReader::read).orElse(null)));
      }
    }
    if (chosen != null && found.isEmpty()) {
      List<String> names = profiles.stream().map(Setting::name).toList();
      owner.report(
          "there is no profile \"%s\". The project has %s.%s"
              .formatted(
                  chosen,
                  names.isEmpty() ? "none" : String.join(", ", names),
                  Spelling.didYouMean(chosen, names)));
    }
    return found;
  }

  private static Map<String, String> values(List<Setting> entries) {
    Map<String, String> values = new HashMap<>();
    entries.forEach(entry -> entry.anyText().ifPresent(text -> values.put(entry.name(), text)));
    return Map.copyOf(values);
  }
}
