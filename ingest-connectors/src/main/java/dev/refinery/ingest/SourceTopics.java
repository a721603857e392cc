package dev.refinery.ingest;

import dev.refinery.model.Project;
import dev.refinery.model.stored.KafkaNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** Deletes what Kafka holds for a source that the project no longer has. */
public final class SourceTopics {
  private SourceTopics() {}

  /**
   * Returns the topics that it has deleted. One with a name of its own may be another team's and
   * stays; so does the list of what has been landed or captured into it.
   */
  public static List<String> drop(Map<String, String> kafka, Project project, String source) {
    KafkaCluster cluster = new KafkaCluster(kafka);
    String topic = KafkaNames.sourceTopic(project.name(), source);
    String ledger = KafkaNames.ledgerTopic(project.name());
    try (Admin admin = Admin.create(cluster.clientSettings(Map.of(), Map.of()))) {
      Set<String> existing = admin.listTopics().names().get();
      if (!existing.contains(topic)
          || project.sources().stream().anyMatch(other -> other.topic().equals(topic))) {
        return List.of();
      }
      if (existing.contains(ledger)) {
        forgetFiles(cluster, ledger, source);
      }
      List<String> dropped =
          new ArrayList<>(List.of(KafkaNames.positionsTopic(project.name(), source), topic));
      dropped.retainAll(existing);
      for (String each : dropped) {
        admin.deleteTopics(List.of(each)).all().get();
      }
      return dropped;
    } catch (ExecutionException | KafkaException e) {
      throw cluster.failure("delete the topics of source \"" + source + "\"", e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /** So that they land again in a new source of this name. */
  private static void forgetFiles(KafkaCluster cluster, String ledger, String source) {
    Set<String> keys = new HashSet<>();
    try (Journal journal =
        Journal.open(
            ledger, cluster, Journal.CLUSTER_TRANSACTION_MAX, entry -> keys.add(entry.key()))) {
      keys.removeIf(key -> !key.startsWith(Journal.fileKey(source, "")));
      if (!keys.isEmpty()) {
        journal.begin();
        keys.forEach(key -> journal.put(key, null));
        journal.commit();
      }
    }
  }
}
