package dev.refinery.workspace;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.view.Views;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.Version;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import dev.refinery.sql.engines.Engine;
import dev.refinery.sql.engines.Translation;
import dev.refinery.sql.plan.VersionPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps the views of one job's versions in step with its tables. */
public final class VersionViews {
  private final Lake lake;
  private final String namespace;
  private final List<VersionPlan> versions;

  /** The views that are yet to be replaced, with the first commit that each is for. */
  private final Map<VersionPlan, Long> due = new LinkedHashMap<>();

  public VersionViews(Lake lake, TableGraph job) {
    this.lake = lake;
    namespace = job.namespace();
    versions = job.versions();
  }

  /** Reports versions that the catalog could not hold. */
  static void checkRoom(Lake lake, Project project, Problems problems) {
    declared(project)
        .forEach(
            (namespace, versions) ->
                versions.forEach(
                    version ->
                        problems.check(
                            () ->
                                new Views(lake)
                                    .requireRoom(
                                        version.place(),
                                        new TableName(namespace, version.name())))));
  }

  /** Drops the views whose versions the project no longer has. */
  public static void dropRemoved(Lake lake, Project project, RunListener listener) {
    declared(project)
        .forEach(
            (namespace, versions) ->
                new Views(lake)
                    .keepOnly(namespace, names(versions))
                    .forEach(view -> listener.notice("Dropped the view " + view + ".")));
  }

  /** Those that {@link #dropRemoved} would drop. */
  public static List<TableName> removed(Lake lake, Project project) {
    return declared(project).entrySet().stream()
        .flatMap(each -> new Views(lake).others(each.getKey(), names(each.getValue())).stream())
        .toList();
  }

  private static Set<String> names(List<Version> versions) {
    return Set.copyOf(Lists.transform(versions, Version::name));
  }

  /** For a job that is about to start, or need not. */
  public void announce(JobPlan job) {
    for (VersionPlan version : versions) {
      // Within a generation a table's SQL is the same, so the statement is right for all of it.
      long since = job.generations().of(Part.ofTable(version.definition().table())).since();
      new Views(lake).announce(definition(version), since);
      due.put(version, since);
    }
  }

  public boolean areDue() {
    return !due.isEmpty();
  }

  /** For a commit of the job, whose tables then have their planned shape unless they are paused. */
  public void replace(Commit commit, RunListener listener) {
    Map<VersionPlan, Long> ready = Maps.filterKeys(due, version -> !isPaused(version, commit));
    ready.forEach(
        (version, since) -> {
          Views.Definition view = definition(version);
          if (!new Views(lake).has(view)) {
            new Views(lake).put(view, since);
            translate(version, Engine.SPARK)
                .failing()
                .forEach(
                    (column, cause) ->
                        listener.advise(
                            AdviceCode.VIEW_COLUMN.of(
                                "Spark and Trino cannot read the column %s of %s, since it uses %s. Work it out in the table's SQL."
                                    .formatted(column, view.name(), cause))));
          }
        });
    ready.clear();
  }

  /** The views that are missing, or differ from their versions. */
  public List<TableName> outdated() {
    return outdated(versions.stream());
  }

  /** The same, but for those that wait for a table which this commit pauses. */
  public List<TableName> outdatedAt(Commit commit) {
    return outdated(versions.stream().filter(version -> !isPaused(version, commit)));
  }

  private boolean isPaused(VersionPlan version, Commit commit) {
    return commit.pauses(new TableName(namespace, version.definition().table()));
  }

  private List<TableName> outdated(Stream<VersionPlan> some) {
    return some.map(this::definition)
        .filter(view -> !new Views(lake).has(view))
        .map(Views.Definition::name)
        .toList();
  }

  private Views.Definition definition(VersionPlan version) {
    Map<String, String> queries = new LinkedHashMap<>(Map.of(Views.FLINK, version.sql()));
    for (Engine engine : Engine.values()) {
      queries.put(engine.dialect(), translate(version, engine).sql());
    }
    return new Views.Definition(
        new TableName(namespace, version.name()),
        version.definition().table(),
        version.columns(),
        queries,
        Map.of(TableProperty.FIXED_COLUMNS.key(), version.promise()));
  }

  /** Trino has no current catalog inside a view that names no default one. */
  private Translation translate(VersionPlan version, Engine engine) {
    String table = version.definition().table();
    return Translation.of(
        version,
        engine,
        engine == Engine.TRINO ? List.of(lake.address().name(), namespace, table) : List.of(table));
  }

  /** By namespace. */
  private static Map<String, List<Version>> declared(Project project) {
    Map<String, List<DerivedTable>> tables = new LinkedHashMap<>();
    tables.put(project.name(), project.tables());
    project.consumers().forEach(each -> tables.put(namespace(project, each), each.tables()));
    return Maps.transformValues(
        tables, each -> each.stream().flatMap(table -> table.versions().stream()).toList());
  }

  private static String namespace(Project project, Consumer consumer) {
    return TableName.consumerNamespace(project.name(), consumer.name());
  }
}
