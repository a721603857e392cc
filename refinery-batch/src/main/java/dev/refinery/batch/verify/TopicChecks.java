package dev.refinery.batch.verify;

import dev.refinery.consumers.PublishedTables;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.workspace.KafkaSession;
import java.util.ArrayList;
import java.util.List;

/** Compares published topics with their tables, in one visit to Kafka and only if there are any. */
final class TopicChecks {
  private record Check(String job, PublishedTables publication, Commit commit) {}

  private final List<Check> checks = new ArrayList<>();

  /** A table that the commit lacks has a verdict of its own. */
  void add(String job, PublishedTables publication, Commit commit) {
    if (!publication.tables().isEmpty() && publication.tables().stream().allMatch(commit::has)) {
      checks.add(new Check(job, publication, commit));
    }
  }

  List<Verdict> verdicts(KafkaSession session, Lake lake) {
    return checks.isEmpty() ? List.of() : session.read(kafka -> verdicts(kafka, lake));
  }

  private List<Verdict> verdicts(KafkaAccess kafka, Lake lake) {
    TopicAccess access = new TopicAccess(kafka.properties(), kafka.registry());
    List<Verdict> verdicts = new ArrayList<>();
    for (Check check : checks) {
      verdicts.addAll(
          Verdict.of(
              check.publication().destination(access),
              lake,
              check.commit(),
              check.job() + ": its topics equal its tables"));
    }
    return verdicts;
  }
}
