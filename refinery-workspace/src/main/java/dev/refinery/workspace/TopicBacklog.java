package dev.refinery.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicExtent;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.kafka.TopicLag;
import dev.refinery.lake.Json;
import dev.refinery.lake.Offsets;
import dev.refinery.local.EmbeddedKafka;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * What waits in Kafka for a project, beyond the offsets that have been read.
 *
 * @param lags by source
 * @param ledger the newest entry of each file that has landed
 */
public record TopicBacklog(Map<String, TopicLag> lags, List<Entry> ledger) {

  private static final String NOTE = "caught-up.json";
  private static final Duration NOTING_PATIENCE = Duration.ofSeconds(2);

  /** How many records of a partition are counted, which means fetching them. */
  private static final int COUNTED_IN_CLUSTER = 1000;

  private static final int COUNTED_EMBEDDED = 1_000_000;

  /** A record of the ledger's topic. */
  public record Entry(String key, String value, long timestamp) {
    public ConsumerRecord<String, String> asRecord() {
      return new ConsumerRecord<>(
          "",
          0,
          0,
          timestamp,
          TimestampType.CREATE_TIME,
          0,
          0,
          key,
          value,
          new RecordHeaders(),
          Optional.empty());
    }
  }

  /** Says that nothing waited in the embedded broker, and holds while {@code state} is the same. */
  record Note(String state, List<Entry> ledger) {}

  /** Asks Kafka, and gives up once it has been silent for {@code patience}. */
  public static TopicBacklog ask(
      Workspace workspace, KafkaAccess access, Offsets read, Duration patience) {
    KafkaAccess kafka = hurried(access, patience);
    int counted = workspace.profile().kafka().isEmpty() ? COUNTED_EMBEDDED : COUNTED_IN_CLUSTER;
    Project project = workspace.project();
    return new TopicBacklog(
        bySource(project, source -> TopicLag.of(kafka, source, read, counted, patience)),
        ledger(project, kafka));
  }

  /** The answer for the embedded broker, where it is known without starting that. */
  public static Optional<TopicBacklog> known(Workspace workspace, Offsets read) {
    Project project = workspace.project();
    if (!workspace.profile().kafka().isEmpty()) {
      return Optional.empty();
    } else if (!EmbeddedKafka.hasData(workspace.kafkaFolder())) {
      return Optional.of(
          new TopicBacklog(
              bySource(project, source -> TopicLag.withoutTopic(source, read)), List.of()));
    }
    try {
      String state = state(workspace, read);
      return Optional.of(Json.read(Files.readString(noteFile(workspace)), Note.class))
          .filter(note -> state.equals(note.state()))
          .map(note -> new TopicBacklog(bySource(project, source -> TopicLag.NONE), note.ledger()));
    } catch (IOException | UncheckedIOException missingOrCutShort) {
      return Optional.empty();
    }
  }

  /** For a run that is about to stop the embedded broker: notes it if nothing waits there. */
  public static void noteIfCaughtUp(Workspace workspace, KafkaAccess access, Offsets read)
      throws IOException {
    if (known(workspace, read).isPresent()) {
      return;
    }
    KafkaAccess kafka = hurried(access, NOTING_PATIENCE);
    try (TopicInspector topics = new TopicInspector(kafka)) {
      // Taken first, so that a record which comes from now on voids the note.
      String state = state(workspace, read);
      for (Source source : workspace.project().sources()) {
        TopicExtent unread = topics.extent(source, read);
        if (!unread.gaps().isEmpty() || !unread.start().covers(unread.end())) {
          return;
        }
      }
      Files.writeString(
          noteFile(workspace), Json.write(new Note(state, ledger(workspace.project(), kafka))));
    }
  }

  private static Path noteFile(Workspace workspace) {
    return workspace.kafkaFolder().resolve(NOTE);
  }

  /** A hash of all that the answer depends on. */
  private static String state(Workspace workspace, Offsets read) throws IOException {
    Project project = workspace.project();
    Set<String> topics = new HashSet<>(Set.of(KafkaNames.ledgerTopic(project.name())));
    project.sources().forEach(source -> topics.add(source.topic()));
    List<Object> parts =
        List.of(
            bySource(project, Source::topic),
            hasFiles(project),
            read.partitions(),
            EmbeddedKafka.segments(workspace.kafkaFolder(), topics));
    return Hashing.sha256().hashString(Json.write(parts), UTF_8).toString();
  }

  private static List<Entry> ledger(Project project, KafkaAccess kafka) {
    if (!hasFiles(project)) {
      return List.of();
    }
    String topic = KafkaNames.ledgerTopic(project.name());
    Map<String, Entry> entries = new HashMap<>();
    try (TopicInspector topics = new TopicInspector(kafka)) {
      if (topics.exists(topic)) {
        Journal.read(
            topic,
            new KafkaCluster(kafka.properties()),
            record ->
                entries.compute(
                    record.key(),
                    (key, earlier) ->
                        record.value() == null
                            ? null
                            : new Entry(key, record.value(), record.timestamp())));
      }
    }
    return List.copyOf(entries.values());
  }

  private static boolean hasFiles(Project project) {
    return project.sources().stream().anyMatch(source -> source.files() != null);
  }

  private static <T> Map<String, T> bySource(Project project, Function<Source, T> value) {
    Map<String, T> values = new LinkedHashMap<>();
    project.sources().forEach(source -> values.put(source.name(), value.apply(source)));
    return values;
  }

  private static KafkaAccess hurried(KafkaAccess kafka, Duration patience) {
    Map<String, String> settings = new HashMap<>(kafka.properties());
    String millis = Integer.toString(Ints.saturatedCast(patience.toMillis()));
    settings.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, millis);
    settings.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, millis);
    return new KafkaAccess(settings, kafka.registry());
  }
}
