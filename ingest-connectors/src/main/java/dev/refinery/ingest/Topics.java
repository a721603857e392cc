package dev.refinery.ingest;

import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.schemas.RecordDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates the topics that a project needs. One that exists is left as it is. */
public final class Topics {
  /** Room for the largest record with its headers. */
  static final int MESSAGE_BYTES_MAX = RecordDecoder.MAX_RECORD_BYTES + (1 << 20);

  private static final Duration STAGING_RETENTION = Duration.ofDays(15);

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

  static String ledger(Project project) {
    return project.name() + ".landed";
  }

  private static Map<String, NewTopic> wanted(Project project) {
    Map<String, String> staging =
        Map.of(
            "retention.ms", Long.toString(STAGING_RETENTION.toMillis()),
            "max.message.bytes", Integer.toString(MESSAGE_BYTES_MAX));
    Map<String, NewTopic> topics = new LinkedHashMap<>();
    for (Source source : project.sources()) {
      topics.putIfAbsent(source.topic(), topic(source.topic(), source.partitions(), staging));
      if (source.files() != null) {
        topics.put(ledger(project), topic(ledger(project), 1, Map.of("cleanup.policy", "compact")));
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
