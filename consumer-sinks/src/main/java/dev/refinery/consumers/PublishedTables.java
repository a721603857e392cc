package dev.refinery.consumers;

import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.consumers.kafka.TopicDestination;
import dev.refinery.lake.TableName;
import dev.refinery.model.Project;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Those of a job's tables that have a topic. */
public final class PublishedTables {
  private final String label;
  private final String owner;
  private final List<FollowedTable> tables;

  /** {@code keys} has every table of the job, in the project's order. */
  private PublishedTables(
      Project project, String job, String owner, Map<TableName, List<String>> keys) {
    this.label = job + " (kafka)";
    this.owner = owner;
    tables =
        keys.entrySet().stream()
            .filter(table -> project.published().contains(table.getKey().toString()))
            .map(table -> new FollowedTable(table.getKey(), table.getValue()))
            .toList();
  }

  public static PublishedTables ofPhaseOne(Project project, Map<TableName, List<String>> keys) {
    return new PublishedTables(project, "phase 1", project.name(), keys);
  }

  static PublishedTables ofConsumer(
      Project project, String consumer, Map<TableName, List<String>> keys) {
    return new PublishedTables(project, consumer, project.name() + "/" + consumer, keys);
  }

  public Set<TableName> tables() {
    return tables.stream().map(FollowedTable::source).collect(Collectors.toSet());
  }

  public Destinations destination(TopicAccess access) {
    return new Destinations(tables, label, new TopicDestination(owner, access));
  }
}
