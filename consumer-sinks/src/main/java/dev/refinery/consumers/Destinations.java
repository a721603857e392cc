package dev.refinery.consumers;

import dev.refinery.consumers.destination.Destination;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.consumers.files.FilesDestination;
import dev.refinery.consumers.jdbc.DatabaseDestination;
import dev.refinery.consumers.redis.RedisDestination;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Brings destinations up to a commit of the Iceberg tables that they follow. */
public final class Destinations {

  private final List<FollowedTable> tables;

  /** By the name that messages give them, such as {@code mart (jdbc)}. */
  private final Map<String, Destination> destinations = new LinkedHashMap<>();

  /** Refuses a destination that could never be written. It connects to nothing. */
  Destinations(Project project, Consumer consumer, List<DerivedTable> tables) {
    this(
        tables.stream()
            .map(table -> FollowedTable.of(new Owner(project.name(), consumer.name()), table))
            .toList(),
        project,
        consumer);
  }

  /** For tables that the project no longer has, which can only be {@link #drop dropped}. */
  public static Destinations former(
      Project project, String consumer, List<DestinationSpec> to, List<TableName> tables) {
    return new Destinations(
        tables.stream().map(FollowedTable::former).toList(),
        project,
        new Consumer(consumer, new Place(Project.FILE, 1), to, List.of(), Duration.ZERO, null));
  }

  private Destinations(List<FollowedTable> tables, Project project, Consumer consumer) {
    Owner owner = new Owner(project.name(), consumer.name());
    this.tables = tables;
    for (DestinationSpec destination : consumer.destinations()) {
      if (destination instanceof DestinationSpec.Jdbc jdbc) {

        destinations.put(
            label(consumer, jdbc, "jdbc"), new DatabaseDestination(project, consumer, jdbc));
      } else if (destination instanceof DestinationSpec.Files files) {

        destinations.put(
            label(consumer, files, "files"), FilesDestination.of(owner, project, files));
      } else if (destination instanceof DestinationSpec.Redis redis) {
        destinations.put(label(consumer, redis, "redis"), new RedisDestination(owner, redis));
      }
    }
  }

  Destinations(List<FollowedTable> tables, String label, Destination destination) {
    this.tables = tables;
    destinations.put(label, destination);
  }

  /** Each destination alone, by its name in messages. */
  public Map<String, Destinations> byDestination() {
    Map<String, Destinations> single = new LinkedHashMap<>();
    destinations.forEach(
        (label, destination) -> single.put(label, new Destinations(tables, label, destination)));
    return single;
  }

  /** For each database or Redis that cannot be logged in to. It changes nothing. */
  public List<Advice> unreachable() {
    List<Advice> lines = new ArrayList<>();
    destinations.forEach(
        (label, destination) -> {
          try {
            destination.tryConnecting();
          } catch (SQLException | RuntimeException e) {
            lines.add(
                AdviceCode.UNREACHABLE_DESTINATION.of(
                    label + " cannot be reached from here: " + destination.explain(e)));
          }
        });
    return lines;
  }

  /**
   * Tries every destination, then reports those that failed. Returns a line for each table that has
   * rows which a destination cannot hold.
   */
  public List<String> run(Lake lake, Commit commit) {
    List<String> undelivered = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    List<String> withoutRows = new ArrayList<>();
    destinations.forEach(
        (label, destination) -> {
          try {
            destination.deliver(
                lake, commit, notPaused(commit), line -> undelivered.add(label + ": " + line));
          } catch (IOException | SQLException | RuntimeException e) {
            String start = "Cannot deliver commit %s to %s: ".formatted(commit.id(), label);
            failures.add(start + destination.explain(e));
            withoutRows.add(start + RefineryException.withoutRows(e));
          }
        });
    if (!failures.isEmpty()) {
      // No cause is attached, because a driver's exception can hold the URL.
      throw RefineryException.failed(String.join("\n", failures))
          .quotingRows(String.join("\n", withoutRows));
    }
    return undelivered;
  }

  /** Deletes the tables from each destination, and returns a phrase for each that was there. */
  public List<String> drop(Lake lake) {
    List<String> dropped = new ArrayList<>();
    destinations.forEach(
        (label, destination) -> {
          for (FollowedTable table : tables) {
            try {
              if (destination.drop(lake, table)) {
                dropped.add(table.name() + " from " + label);
              }
            } catch (IOException | SQLException | RuntimeException e) {
              throw RefineryException.failed(
                  "Cannot delete %s from %s: %s"
                      .formatted(table.name(), label, destination.explain(e)));
            }
          }
        });
    return dropped;
  }

  public List<String> differences(Lake lake, Commit commit) {
    return differences(lake, commit, new ArrayList<>());
  }

  /**
   * One line for each table that a destination lacks, or holds otherwise than the snapshot that it
   * says it reflects, and one for each destination that cannot be read. It creates nothing.
   *
   * @param undelivered gets the lines of {@link #run}, whose rows are no difference
   */
  public List<String> differences(Lake lake, Commit commit, List<String> undelivered) {
    List<String> lines = new ArrayList<>();
    destinations.forEach(
        (label, destination) -> {
          try {
            destination
                .differences(
                    lake, commit, notPaused(commit), line -> undelivered.add(label + ": " + line))
                .forEach(line -> lines.add(label + ": " + line));
          } catch (IOException | SQLException | RuntimeException e) {
            lines.add(label + ": cannot be read: " + destination.explain(e));
          }
        });
    return lines;
  }

  /** A paused table stays as it was delivered, as its snapshot may be of an earlier definition. */
  private List<FollowedTable> notPaused(Commit commit) {
    return tables.stream().filter(table -> !commit.pauses(table.source())).toList();
  }

  /** Destinations of one type are told apart by number, since a URL must not be shown. */
  private static String label(Consumer consumer, DestinationSpec destination, String type) {
    List<DestinationSpec> alike =
        consumer.destinations().stream().filter(destination.getClass()::isInstance).toList();
    String number = alike.size() > 1 ? " " + (alike.indexOf(destination) + 1) : "";
    return "%s (%s%s)".formatted(consumer.name(), type, number);
  }
}
