package dev.refinery.lake;

import dev.refinery.model.Project;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/** A table's name in the catalog, which is the same in every engine. */
public record TableName(String namespace, String name) implements Serializable {

  public static TableName phaseOne(String project, String table) {
    return new TableName(project, table);
  }

  public static TableName raw(String project, String source) {
    return new TableName(rawNamespace(project), source);
  }

  public static TableName ofConsumer(String project, String consumer, String table) {
    return new TableName(consumerNamespace(project, consumer), table);
  }

  public static String rawNamespace(String project) {
    return project + "_raw";
  }

  public static String auditNamespace(String project) {
    return project + "_audit";
  }

  public static String consumerNamespace(String project, String consumer) {
    return project + "_" + consumer;
  }

  public static TableName rejects(String project) {
    return audit(project, "rejects");
  }

  public static TableName rejects(String project, String consumer) {
    return audit(project, "rejects_" + consumer);
  }

  public static TableName orphans(String project) {
    return audit(project, "orphans");
  }

  public static TableName orphans(String project, String consumer) {
    return audit(project, "orphans_" + consumer);
  }

  /** What a keyed source's table cannot show: the keys that are deleted. */
  public static TableName tombstones(String project, String source) {
    return audit(project, "tombstones_" + source);
  }

  /** What a source's history cannot show, such as the deletes that closed its revisions. */
  public static TableName historyEvents(String project, String source) {
    return audit(project, "history_" + source);
  }

  /** Whether a qualified name is that of a source's tombstones, or of its history's events. */
  static boolean isCompanion(String table) {
    return table.contains("_audit.tombstones_") || table.contains("_audit.history_");
  }

  public static TableName schemaChanges(String project) {
    return audit(project, "schema_changes");
  }

  public static TableName gaps(String project) {
    return audit(project, "gaps");
  }

  public static TableName commits(String project) {
    return audit(project, "commits");
  }

  /** Each consumer has a log of its own, so that it never contends with phase 1. */
  public static TableName commits(String project, String consumer) {
    return audit(project, "commits_" + consumer);
  }

  /** Of phase 1, then of each consumer. */
  public static List<TableName> commitLogs(Project project) {
    return Stream.concat(
            Stream.of(commits(project.name())),
            project.consumers().stream().map(consumer -> commits(project.name(), consumer.name())))
        .toList();
  }

  private static TableName audit(String project, String table) {
    return new TableName(auditNamespace(project), table);
  }

  public TableIdentifier identifier() {
    return TableIdentifier.of(namespace, name);
  }

  @Override
  public String toString() {
    return namespace + "." + name;
  }
}
