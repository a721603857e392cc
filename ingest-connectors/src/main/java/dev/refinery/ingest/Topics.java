package dev.refinery.ingest;

import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.schemas.record.Document;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates the topics that a project needs. Of one that exists, only the retention can change. */
public final class Topics {
  /** Room for the largest record with its headers. */
  static final int MESSAGE_BYTES_MAX = Document.MAX_BYTES + (1 << 20);

  private static final Duration STAGING_RETENTION = Duration.ofDays(15);

  private static final String RETENTION = "retention.ms";
  private static final String POLICY = "cleanup.policy";

  /** Each start reads the whole topic, of which only closed segments are compacted. */
  private static final Map<String, String> POSITIONS =
      Map.of(POLICY, "compact", "segment.ms", Long.toString(Duration.ofHours(4).toMillis()));

  private Topics() {}

  /** Returns once every partition of the project's topics has a leader. */
  public static void ensure(Map<String, String> kafka, Project project) {
    KafkaCluster cluster = new KafkaCluster(kafka);
    int patience = (int) KafkaCluster.PATIENCE.toMillis();
    Map<String, Integer> timeouts =
        Map.of("request.timeout.ms", patience, "default.api.timeout.ms", patience);
    Map<String, NewTopic> wanted = wanted(project);
    String action = "prepare the topics of project \"" + project.name() + "\"";
    try (Admin admin = Admin.create(cluster.clientSettings(Map.of(), timeouts))) {
      Set<String> existing = admin.listTopics().names().get();
      create(admin, wanted.values().stream().filter(t -> !existing.contains(t.name())).toList());
      requireCompacted(admin, project, existing);
      retain(admin, project, existing);
      Instant deadline = Instant.now().plus(KafkaCluster.PATIENCE);
      while (!haveLeaders(admin, wanted.keySet())) {
        if (Instant.now().isAfter(deadline)) {
          throw new TimeoutException("A partition has no leader");
        }
        Thread.sleep(20);
      }
    } catch (ExecutionException | KafkaException e) {
      throw cluster.failure(action, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw cluster.failure(action, e);
    }
  }

  /**
   * A position that Kafka deletes costs a new snapshot, and the history the changes since. The list
   * of landed files needs no such care, as the lake has it too.
   */
  private static void requireCompacted(Admin admin, Project project, Set<String> existing)
      throws ExecutionException, InterruptedException {
    for (Source source : project.sources()) {
      String topic = KafkaNames.positionsTopic(project.name(), source.name());
      if (source.postgres() == null || !existing.contains(topic)) {
        continue;
      }
      String policy = policyOf(admin, topic).orElse("compact");
      if (!policy.equals("compact")) {
        throw RefineryException.failed(
            ("The topic %s has %s=%s, so Kafka would delete how far the database of %s has been"
                    + " read. Let it only compact: kafka-configs.sh --bootstrap-server HOST:PORT"
                    + " --alter --topic %1$s --add-config %2$s=compact")
                .formatted(topic, POLICY, policy, source.name()));
      }
    }
  }

  /** Empty without the right to the topic's settings, which writing it does not take. */
  private static Optional<String> policyOf(Admin admin, String topic)
      throws ExecutionException, InterruptedException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      Config settings = admin.describeConfigs(List.of(resource)).all().get().get(resource);
      return Optional.of(Objects.requireNonNull(settings).get(POLICY).value());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A topic with a name of its own may be another team's, whose records we must not expire. */
  private static void retain(Admin admin, Project project, Set<String> existing)
      throws ExecutionException, InterruptedException {
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    for (Source source : project.sources()) {
      Duration staging = source.retain().staging();
      if (staging != null
          && existing.contains(source.topic())
          && source.topic().equals(KafkaNames.sourceTopic(project.name(), source.name()))) {
        changes.put(
            new ConfigResource(ConfigResource.Type.TOPIC, source.topic()),
            List.of(
                new AlterConfigOp(
                    new ConfigEntry(RETENTION, Long.toString(staging.toMillis())),
                    AlterConfigOp.OpType.SET)));
      }
    }
    if (!changes.isEmpty()) {
      admin.incrementalAlterConfigs(changes).all().get();
    }
  }

  private static Map<String, NewTopic> wanted(Project project) {

    Map<String, NewTopic> topics = new LinkedHashMap<>();
    for (Source source : project.sources()) {
      Duration retention = Objects.requireNonNullElse(source.retain().staging(), STAGING_RETENTION);
      Map<String, String> staging =
          Map.of(
              RETENTION,
              Long.toString(retention.toMillis()),
              "max.message.bytes",
              Integer.toString(MESSAGE_BYTES_MAX));
      topics.putIfAbsent(source.topic(), topic(source.topic(), source.partitions(), staging));
      if (source.files() != null) {
        String ledger = KafkaNames.ledgerTopic(project.name());
        topics.put(ledger, topic(ledger, 1, Map.of(POLICY, "compact")));
      }
      if (source.postgres() != null) {
        String positions = KafkaNames.positionsTopic(project.name(), source.name());
        topics.put(positions, topic(positions, 1, POSITIONS));
      }
    }
    return topics;
  }

  private static NewTopic topic(String name, int partitions, Map<String, String> settings) {
    return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
  }

  private static void create(Admin admin, List<NewTopic> topics)
      throws ExecutionException, InterruptedException {
    for (KafkaFuture<Void> creation : admin.createTopics(topics).values().values()) {
      try {
        creation.get();
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof TopicExistsException)) {
          throw e;
        }
      }
    }
  }

  private static boolean haveLeaders(Admin admin, Collection<String> topics)
      throws ExecutionException, InterruptedException {
    try {
      return admin.describeTopics(topics).allTopicNames().get().values().stream()
          .flatMap(topic -> topic.partitions().stream())
          .allMatch(partition -> partition.leader() != null && !partition.leader().isEmpty());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RetriableException) {
        return false;
      }
      throw e;
    }
  }
}
