package dev.refinery.consumers;

import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.consumers.kafka.TopicDestination;
import dev.refinery.lake.TableName;
import dev.refinery.model.Project;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Those of a job's tables that have a topic. */
public final class PublishedTables {
  private final String label;
  private final String owner;
  private final List<FollowedTable> tables;

  /** {@code consumer} is null for phase 1. */
  private PublishedTables(Project project, @Nullable String consumer, List<FollowedTable> tables) {
    label = Objects.requireNonNullElse(consumer, "phase 1") + " (kafka)";
    owner = project.name() + (consumer == null ? "" : "/" + consumer);
    this.tables = tables;
  }

  /** {@code keys} has every table of the job, in the project's order. */
  public static PublishedTables ofPhaseOne(Project project, Map<TableName, List<String>> keys) {
    return new PublishedTables(project, null, published(project, keys));
  }

  static PublishedTables ofConsumer(
      Project project, String consumer, Map<TableName, List<String>> keys) {
    return new PublishedTables(project, consumer, published(project, keys));
  }

  /** Tables that the project no longer has, any of which may have had a topic. */
  public static PublishedTables former(
      Project project, @Nullable String consumer, List<TableName> tables) {
    return new PublishedTables(
        project, consumer, tables.stream().map(FollowedTable::former).toList());
  }

  private static List<FollowedTable> published(Project project, Map<TableName, List<String>> keys) {
    return keys.entrySet().stream()
        .filter(table -> project.published().contains(table.getKey().toString()))
        .map(table -> new FollowedTable(table.getKey(), table.getValue()))
        .toList();
  }

  public Set<TableName> tables() {
    return tables.stream().map(FollowedTable::source).collect(Collectors.toSet());
  }

  public Destinations destination(TopicAccess access) {
    return new Destinations(tables, label, new TopicDestination(owner, access));
  }
}
