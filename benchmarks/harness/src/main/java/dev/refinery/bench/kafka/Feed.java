package dev.refinery.bench.kafka;

import dev.refinery.bench.workload.Event;
import dev.refinery.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** A broker whose two topics hold the workload, and to which more changes can be sent. */
public final class Feed implements AutoCloseable {
  private static final int PARTITIONS = 2;

  private final AtomicReference<Exception> sendFailure = new AtomicReference<>();
  private final Broker broker;
  private final KafkaProducer<String, String> producer;
  private final Workload workload;

  public Feed(double scale, Path folder)
      throws IOException, InterruptedException, ExecutionException {
    broker = Broker.start(folder);
    createTopics(broker.address());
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
    workload = Workload.load(scale, event -> send(event, sent -> {}));
    flush();
  }

  public String address() {
    return broker.address();
  }

  public Workload workload() {
    return workload;
  }

  /** The result is there once {@link #flush} has returned. */
  public CompletableFuture<Position> sendChange() {
    CompletableFuture<Position> position = new CompletableFuture<>();
    send(
        workload.nextChange(),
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

  private static void createTopics(String address) throws InterruptedException, ExecutionException {
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address))) {
      admin
          .createTopics(
              Stream.of(Event.PARTS, Event.LINE_ITEMS)
                  .map(topic -> new NewTopic(topic, PARTITIONS, (short) 1))
                  .toList())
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
