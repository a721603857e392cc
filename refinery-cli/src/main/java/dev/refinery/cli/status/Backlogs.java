package dev.refinery.cli.status;

import static java.util.Objects.requireNonNull;

import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.landing.LandedFiles;
import dev.refinery.ingest.landing.UnlandedFile;
import dev.refinery.job.kafka.LostDeletes;
import dev.refinery.job.kafka.TopicLag;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.FileArchive;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.TopicBacklog;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What waits to be taken in, by source.
 *
 * @param landed null if it could not be read
 * @param asked whether Kafka has been asked, and has answered
 * @param failures why a source is missing from either map
 */
record Backlogs(
    Map<String, TopicLag> topics,
    Map<String, List<UnlandedFile>> files,
    @Nullable LandedFiles landed,
    boolean asked,
    List<Status.Problem> failures) {

  static Backlogs of(Workspace workspace, KafkaSession session, Offsets read, Duration timeout) {
    Optional<TopicBacklog> known = TopicBacklog.known(workspace, read);
    try {
      TopicBacklog backlog =
          known.orElseGet(
              () -> session.read(kafka -> TopicBacklog.ask(workspace, kafka, read, timeout)));
      LandedFiles landed = new LandedFiles(workspace.project());
      backlog.ledger().forEach(entry -> landed.add(entry.asRecord()));
      return new Backlogs(
          new HashMap<>(backlog.lags()),
          new HashMap<>(),
          landed,
          known.isEmpty(),
          new ArrayList<>());
    } catch (KafkaException | PlanOutdated e) {
      Backlogs none = new Backlogs(Map.of(), Map.of(), null, false, new ArrayList<>());
      none.failToRead(workspace, e);
      return none;
    }
  }

  /** A step of its own, since a frozen catalog serves one thread. */
  void addLostDeletes(Workspace workspace, KafkaSession session, Lake lake, Offsets read) {
    try {
      for (Source source : workspace.project().sources()) {
        TopicLag lag = topics.get(source.name());
        if (asked && lag != null) {
          LostDeletes lost = new LostDeletes(lake, workspace.project().name(), source, read);
          topics.put(source.name(), lag.withGaps(session.read(kafka -> lost.find(kafka, false))));
        }
      }
    } catch (KafkaException | PlanOutdated e) {
      failToRead(workspace, e);
    }
  }

  private void failToRead(Workspace workspace, Exception cause) {
    KafkaCluster kafka = new KafkaCluster(workspace.profile().kafka());
    RefineryException failure =
        Failures.find(cause, RefineryException.class)
            .orElseGet(() -> kafka.failure("read the project's topics", cause));
    fail("kafka", requireNonNull(failure.getMessage()));
  }

  /** Needs the catalog too. */
  void addFiles(Project project, Lake lake) {
    for (Source source : project.sources()) {
      FileInput input = source.files();
      if (input != null && landed != null) {
        try {
          files.put(
              source.name(),
              landed.missing(source, input, new FileArchive(lake, project.name(), source, null)));
        } catch (IOException e) {
          fail(
              TableName.phaseOne(project.name(), source.name()).toString(),
              "Cannot list the files of " + source.name() + ": " + e);
        }
      }
    }
  }

  private void fail(String subject, String message) {
    failures.add(new Status.Problem(Status.Problem.Kind.UNREACHABLE, subject, message));
  }
}
