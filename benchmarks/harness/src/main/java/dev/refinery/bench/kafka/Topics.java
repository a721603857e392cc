package dev.refinery.bench.kafka;

import dev.refinery.bench.workload.Event;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** A broker with some topics, and a producer for them. */
public final class Topics implements AutoCloseable {
  private static final int PARTITIONS = 2;

  private final AtomicReference<Exception> sendFailure = new AtomicReference<>();
  private final Broker broker;
  private final KafkaProducer<String, String> producer;

  public Topics(List<String> names, Path folder)
      throws IOException, InterruptedException, ExecutionException {
    this(names, PARTITIONS, folder);
  }

  public Topics(List<String> names, int partitions, Path folder)
      throws IOException, InterruptedException, ExecutionException {
    broker = Broker.start(folder);
    createTopics(broker.address(), names, partitions);
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                broker.address(),
                "compression.type",
                "lz4",
                "batch.size",
                256 << 10,
                "linger.ms",
                20,
                // A new partition refuses writes for a moment, and overlapping retries then stall.
                "max.in.flight.requests.per.connection",
                1),
            new StringSerializer(),
            new StringSerializer());
  }

  public String address() {
    return broker.address();
  }

  public void add(Event event) {
    send(event, sent -> {});
  }

  /** The result is there once {@link #flush} has returned. */
  public CompletableFuture<Position> send(Event event) {
    CompletableFuture<Position> position = new CompletableFuture<>();
    send(
        event,
        sent -> position.complete(new Position(sent.topic(), sent.partition(), sent.offset())));
    return position;
  }

  /** Waits until the broker has all that was sent. */
  public void flush() throws IOException {
    producer.flush();
    if (sendFailure.get() != null) {
      throw new IOException("The broker refused an event", sendFailure.get());
    }
  }

  private static void createTopics(String address, List<String> names, int partitions)
      throws InterruptedException, ExecutionException {
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address))) {
      admin
          .createTopics(
              names.stream().map(topic -> new NewTopic(topic, partitions, (short) 1)).toList())
          .all()
          .get();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  private void send(Event event, Consumer<RecordMetadata> onSent) {
    producer.send(
        new ProducerRecord<>(event.topic(), event.key(), event.value()),
        (sent, failure) -> {
          if (failure == null) {
            onSent.accept(sent);
          } else {
            sendFailure.set(failure);
          }
        });
  }

  @Override
  public void close() {
    producer.close();
    broker.close();
  }
}
