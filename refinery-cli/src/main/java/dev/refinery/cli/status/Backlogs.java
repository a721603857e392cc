package dev.refinery.cli.status;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.landing.LandedFiles;
import dev.refinery.ingest.landing.UnlandedFile;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.LogSegments;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.kafka.TopicLag;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.local.EmbeddedKafka;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.schemas.registry.RegistryAccess;
import dev.refinery.workspace.FileArchive;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What waits to be taken in, by source. The embedded broker's files are read in place, so it need
 * not be running.
 *
 * @param landed null if it could not be read
 * @param failures why a source is missing from either map
 */
record Backlogs(
    Map<String, TopicLag> topics,
    Map<String, List<UnlandedFile>> files,
    @Nullable LandedFiles landed,
    List<Status.Problem> failures) {

  static Backlogs of(Workspace workspace, Offsets read, Duration timeout) {
    Backlogs backlogs = new Backlogs(new HashMap<>(), new HashMap<>(), null, new ArrayList<>());
    Map<String, String> settings = new HashMap<>(workspace.profile().kafka());
    LandedFiles landed = new LandedFiles(workspace.project());
    try {
      if (settings.isEmpty()) {
        backlogs.readFolder(workspace, read, landed);
      } else {
        String millis = Integer.toString(Ints.saturatedCast(timeout.toMillis()));
        settings.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, millis);
        settings.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, millis);
        backlogs.readCluster(workspace, settings, read, timeout, landed);
      }
      return new Backlogs(backlogs.topics, backlogs.files, landed, backlogs.failures);
    } catch (IOException | KafkaException | PlanOutdated e) {
      backlogs.failToRead(workspace, e);
      return backlogs;
    }
  }

  /** A step of its own, since a frozen catalog serves one thread. */
  void addLostDeletes(Workspace workspace, Lake lake, Offsets read) {
    try {
      for (Source source : workspace.project().sources()) {
        TopicLag lag = topics.get(source.name());
        if (lag != null) {
          topics.put(source.name(), lag.withGaps(workspace.lostDeletes(lake, source, read, false)));
        }
      }
    } catch (IOException | KafkaException | PlanOutdated e) {
      failToRead(workspace, e);
    }
  }

  private void failToRead(Workspace workspace, Exception cause) {
    KafkaCluster kafka = new KafkaCluster(workspace.profile().kafka());
    fail("kafka", requireNonNull(kafka.failure("read the project's topics", cause).getMessage()));
  }

  private void readFolder(Workspace workspace, Offsets read, LandedFiles landed)
      throws IOException {
    Path folder = EmbeddedKafka.logFolder(workspace.kafkaFolder());
    for (Source source : workspace.project().sources()) {
      topics.put(source.name(), TopicLag.inFolder(folder, source, read));
    }
    new LogSegments(folder)
        .forEachText(KafkaNames.ledgerTopic(workspace.project().name()), landed::add);
  }

  private void readCluster(
      Workspace workspace,
      Map<String, String> settings,
      Offsets read,
      Duration timeout,
      LandedFiles landed) {
    Project project = workspace.project();
    KafkaAccess kafka = new KafkaAccess(settings, new RegistryAccess(Map.of()));
    for (Source source : project.sources()) {
      topics.put(source.name(), TopicLag.inCluster(kafka, source, read, timeout));
    }
    if (project.sources().stream().anyMatch(source -> source.files() != null)) {
      try (TopicInspector inspector = new TopicInspector(kafka)) {
        if (inspector.exists(KafkaNames.ledgerTopic(project.name()))) {
          landed.readFrom(new KafkaCluster(settings));
        }
      }
    }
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
