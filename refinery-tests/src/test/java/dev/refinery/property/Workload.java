package dev.refinery.property;

import static java.util.stream.Collectors.joining;

import dev.refinery.property.Changes.Change;
import dev.refinery.testing.Cut;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** A project, and seeded records for its topics. */
public final class Workload implements AutoCloseable {
  public static final String PROFILE = "test";
  public static final String LOG = "shop_audit.commits";
  public static final String CONSUMER_LOG = "shop_audit.commits_mart";

  public static final int PARTITIONS = 3;
  public static final List<String> SOURCES = List.of("orders", "customers", "clicks");

  private final Changes changes;
  private final KafkaProducer<String, String> producer;
  private final List<Produced> log = new ArrayList<>();

  /** Creates the topics, and produces the record that has to be there before the first run. */
  public Workload(long seed, String broker) throws ExecutionException, InterruptedException {
    changes = new Changes(seed);
    Map<String, Object> kafka = Map.of("bootstrap.servers", broker);
    try (Admin admin = Admin.create(kafka)) {
      admin.createTopics(SOURCES.stream().map(Workload::newTopic).toList()).all().get();
    }
    producer = new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer());
    produce(1);
  }

  /**
   * The text of {@code refinery.yaml}.
   *
   * @param profile the YAML under the profile {@link #PROFILE}
   */
  public static String project(Scope scope, String commitEvery, String profile) {
    return """
    name: shop
    commit_every: %s
    sources:
      orders:
        partitions: 3
        key: [id]
        order_by: revision
        delete_when: status = 'void'
        max_rejects: 0.5
        expect:
          counted: qty >= 0
        columns:
          id: bigint
          revision: bigint
          customer_id: bigint
          parent_id: bigint
          status: string
          qty: bigint
          weight: double
          price: decimal(10,2)
      customers:
        partitions: 3
        key: [id]
        columns: {id: bigint, region: string, tier: bigint}
      clicks:
        partitions: 3
        columns: {customer_id: bigint, order_id: bigint, page: string, dwell: double}
    tables:
    %s
    consumers:
      mart:
        to: %s
        tables:
    %s
    profiles:
      %s:
    %s
    """
        .formatted(
            commitEvery,
            yaml(scope.tables()).indent(2),
            scope.destinations(),
            yaml(Queries.OF_CONSUMER).indent(6),
            PROFILE,
            profile.indent(4));
  }

  /** Returns once Kafka has acknowledged that many more records, and they are in the log. */
  public synchronized void produce(int records) throws ExecutionException, InterruptedException {
    List<Change> sent = new ArrayList<>();
    List<Future<RecordMetadata>> receipts = new ArrayList<>();
    for (int i = 0; i < records; i++) {
      Change change = changes.next();
      sent.add(change);
      receipts.add(
          producer.send(
              new ProducerRecord<>(
                  topic(change.source()),
                  change.partition(),
                  change.timestamp(),
                  change.key(),
                  change.value())));
    }
    List<Produced> acknowledged = new ArrayList<>();
    for (int i = 0; i < records; i++) {
      Change change = sent.get(i);
      RecordMetadata receipt = receipts.get(i).get();
      acknowledged.add(
          new Produced(
              change.source(),
              receipt.partition(),
              receipt.offset(),
              receipt.timestamp(),
              change.key(),
              change.value()));
    }
    log.addAll(acknowledged);
  }

  /** From now on, keyed records have a field that none has had, and lack the last such field. */
  public synchronized void changeFields() {
    changes.changeFields();
  }

  /** Every record so far. It waits for those in flight, which a commit may already cover. */
  public synchronized List<Produced> log() {
    return List.copyOf(log);
  }

  /** The offsets that cover every record so far. */
  public Cut end() {
    Cut.Builder end = new Cut.Builder();
    log().forEach(record -> end.add(record.source(), record.partition(), record.offset() + 1));
    return end.build();
  }

  private static String yaml(List<Query> tables) {
    return tables.stream().map(Query::yaml).collect(joining());
  }

  public static String topic(String source) {
    return "shop.raw." + source;
  }

  /** Kept for ever, because the records' timestamps are fixed and old. */
  private static NewTopic newTopic(String source) {
    return new NewTopic(topic(source), Optional.of(PARTITIONS), Optional.empty())
        .configs(Map.of("retention.ms", "-1"));
  }

  @Override
  public void close() {
    producer.close();
  }
}
