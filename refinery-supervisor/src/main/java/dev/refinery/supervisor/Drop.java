package dev.refinery.supervisor;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.refinery.consumers.Destinations;
import dev.refinery.consumers.FormerDestinations;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.ingest.SourceTopics;
import dev.refinery.ingest.postgres.FormerSlot;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableMark;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.lake.maintain.UnusedFiles;
import dev.refinery.lake.view.Views;
import dev.refinery.local.ProjectLock;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.runtime.job.Checkpoints;
import dev.refinery.supervisor.control.PublishedSchema;
import dev.refinery.supervisor.ingest.FormerSlots;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.Leftover;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Table;

/**
 * Deletes {@link Leftover}s. What lies outside the lake goes first, so a call that fails or is
 * killed leaves them listed, and the same call finishes the work.
 */
public final class Drop {
  private final Workspace workspace;
  private final Project project;
  private final Lake lake;
  private final KafkaSession kafka;
  private final RunListener listener;

  private Drop(Workspace workspace, Lake lake, KafkaSession kafka, RunListener listener) {
    this.workspace = workspace;
    this.lake = lake;
    this.kafka = kafka;
    this.listener = listener;
    project = workspace.project();
  }

  /** Deletes nothing unless all the names are those of leftovers. */
  @SuppressWarnings("try") // The lock is only held.
  public static void execute(Workspace workspace, List<String> names, RunListener listener)
      throws Exception {
    try (ProjectLock lock = ProjectLock.acquire(workspace.project().stateFolder());
        Lake lake = workspace.openLakeOrNone();
        KafkaSession kafka = new KafkaSession(workspace)) {
      Drop drop = new Drop(workspace, lake, kafka, listener);
      List<Leftover> all = Leftover.in(workspace.project(), lake);
      List<Leftover> chosen = names.stream().map(name -> drop.find(name, all)).distinct().toList();
      for (Leftover leftover : chosen) {
        drop.requireUnused(leftover);
      }
      chosen.forEach(drop::delete);
    }
  }

  private Leftover find(String name, List<Leftover> all) {
    List<Leftover> found = all.stream().filter(leftover -> leftover.answersTo(name)).toList();
    String spellings = found.stream().map(Leftover::qualified).collect(joining(" or "));
    if (namesInProject().contains(name)) {
      throw RefineryException.invalid(
          "The project has %s. Take it out of refinery.yaml first.%s"
              .formatted(
                  name,
                  found.isEmpty() ? "" : " For the leftover of that name, say " + spellings + "."));
    } else if (found.isEmpty()) {
      throw RefineryException.invalid(
          "Nothing is left of a table, source or consumer \"%s\".%s refinery status lists what is."
              .formatted(
                  name, Spelling.didYouMean(name, all.stream().map(Leftover::name).toList())));
    } else if (found.size() > 1) {
      throw RefineryException.invalid(
          "Several leftovers are called %s. Say %s.".formatted(name, spellings));
    }
    return found.get(0);
  }

  private List<String> namesInProject() {
    List<String> tables = new ArrayList<>();
    List<String> names = new ArrayList<>();
    project.sources().forEach(source -> tables.addAll(source.tableNames()));
    project.tables().forEach(table -> tables.add(table.name()));
    tables.forEach(table -> names.addAll(List.of(table, project.name() + "." + table)));
    for (var consumer : project.consumers()) {
      String namespace = TableName.consumerNamespace(project.name(), consumer.name());
      names.addAll(List.of(consumer.name(), namespace));
      for (String table : Iterables.transform(consumer.tables(), DerivedTable::name)) {
        names.addAll(List.of(table, consumer.name() + "." + table, namespace + "." + table));
      }
    }
    return names;
  }

  /** With a catalog of its own, the lock says nothing of jobs that run elsewhere. */
  private void requireUnused(Leftover leftover) throws IOException {
    if (workspace.profile().catalog().isEmpty()) {
      return;
    }
    ControlChannel channel = ControlChannel.of(lake, TableName.commits(project.name()));
    if (channel.deployed()
        && !channel
            .read(PublishedSchema.KIND)
            .map(PublishedSchema::project)
            .equals(Optional.of(PublishedSchema.digestOf(project)))) {
      throw RefineryException.failed(
          "The deployed project is not this one, and may have %s. First: refinery deploy"
              .formatted(leftover.qualified()));
    }
    TableName log =
        leftover.consumer() == null
            ? TableName.commits(project.name())
            : TableName.commits(project.name(), leftover.consumer());
    // A run claims all its logs under one name, which is its own.
    if (leftover.kind() == Leftover.Kind.CONSUMER
        ? ControlChannel.of(lake, log).owner().equals(channel.owner())
        : CommitLog.last(lake, log).filter(last -> last.has(leftover.lastTable())).isPresent()) {
      throw RefineryException.failed(
          "The last run still had %s, so a job may be writing it. First: refinery run"
              .formatted(leftover.qualified()));
    }
  }

  private void delete(Leftover leftover) {
    String consumer = leftover.consumer();
    String namespace =
        consumer == null ? project.name() : TableName.consumerNamespace(project.name(), consumer);
    List<TableName> delivered =
        leftover.tables().stream().filter(table -> table.namespace().equals(namespace)).toList();
    if (consumer != null) {
      FormerDestinations.Found destinations =
          new FormerDestinations(project, lake, consumer).find();
      Destinations.former(project, consumer, destinations.reachable(), delivered)
          .drop(lake)
          .forEach(this::deleted);
      destinations
          .unreachable()
          .forEach(
              place ->
                  listener.notice(
                      "What was delivered to %s stays, as no consumer has credentials for it."
                          .formatted(place)));
    }
    withKafka(
            access ->
                PublishedTables.former(project, consumer, delivered).destination(access).drop(lake))
        .forEach(this::deleted);
    if (leftover.kind() == Leftover.Kind.SOURCE) {
      deleteInputs(leftover.name());
    } else if (leftover.kind() == Leftover.Kind.CONSUMER) {
      new Views(lake).keepOnly(namespace, Set.of()).forEach(view -> deleted("the view " + view));
      TableName log = leftover.lastTable();
      new Checkpoints(
              workspace.checkpointsOf(workspace.ownCheckpoints(), "consumers/" + consumer),
              TableMark.of(lake.load(log)),
              CommitLog.last(lake, log).map(last -> last.epoch()))
          .discard(epoch -> true);
    }
    leftover.tables().forEach(this::deleteTable);
    listener.notice(
        "Dropped the %s %s.".formatted(Ascii.toLowerCase(leftover.kind().name()), leftover.name()));
  }

  private void deleteInputs(String source) {
    for (FormerSlot slot : FormerSlots.of(project, lake, source)) {
      if (slot.drop(project)) {
        deleted("the slot " + slot.name() + ", unless a source reads it");
      } else {
        listener.advise(PostgresInput.retirement(slot.name(), slot.address()));
      }
    }
    String own = KafkaNames.sourceTopic(project.name(), source);
    if (Stamp.newest(lake.load(TableName.raw(project.name(), source))).stream()
        .flatMap(stamp -> stamp.offsets().of(source).partitions().stream())
        .anyMatch(at -> at.topic().equals(own))) {
      withKafka(access -> SourceTopics.drop(access.kafka(), project, source))
          .forEach(topic -> deleted("the topic " + topic));
    }
  }

  private List<String> withKafka(Function<TopicAccess, List<String>> work) {
    return kafka.read(
        access -> work.apply(new TopicAccess(access.properties(), access.registry())));
  }

  private void deleteTable(TableName name) {
    Table table = lake.load(name);
    Optional<List<String>> files = UnusedFiles.of(table).map(UnusedFiles::onceDropped);
    lake.drop(name);
    files.ifPresent(all -> all.forEach(table.io()::deleteFile));
    deleted(
        "the table " + name + (files.isEmpty() ? ", but not its files: gc.enabled is false" : ""));
  }

  private void deleted(String what) {
    listener.notice("Deleted " + what + ".");
  }
}
