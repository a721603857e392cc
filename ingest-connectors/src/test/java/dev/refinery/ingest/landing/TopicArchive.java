package dev.refinery.ingest.landing;

import dev.refinery.ingest.formats.DiskFile;
import dev.refinery.model.Source;
import dev.refinery.model.stored.HeaderNames;
import dev.refinery.schemas.fields.SourceSpellings.Proof;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.VoidedOffsets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Takes a source's topic for its raw table, and keeps the rest in memory. */
final class TopicArchive implements Archive {
  final Map<String, byte[]> copies = new HashMap<>();
  Runnable onCopy = () -> {};
  byte[] list;
  long expiredBefore;
  int readings;

  private final List<Proof> proofs = new ArrayList<>();
  private final Map<String, String> kafka;
  private final Supplier<Source> source;

  TopicArchive(Map<String, String> kafka, Supplier<Source> source) {
    this.kafka = kafka;
    this.source = source;
  }

  List<ConsumerRecord<byte[], byte[]>> records() {
    Map<String, Object> settings = new HashMap<>(kafka);
    settings.put("isolation.level", "read_committed");
    settings.put("fetch.max.wait.ms", 1);
    settings.put("enable.metrics.push", false);
    List<TopicPartition> partition = List.of(new TopicPartition(source.get().topic(), 0));
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(partition);
      consumer.seekToBeginning(partition);
      long end = consumer.endOffsets(partition).get(partition.get(0));
      while (consumer.position(partition.get(0)) < end) {
        consumer.poll(Duration.ofMillis(5)).forEach(records::add);
      }
    }
    return records;
  }

  List<Landed> landed() {
    List<Landed> all = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records()) {
      Map<String, byte[]> headers = new HashMap<>();
      record.headers().forEach(header -> headers.put(header.key(), header.value()));
      String file = LandingHeaders.from(headers::get).file();
      if (file != null) {
        all.add(new Landed(file, record.offset(), record.key(), record.value(), headers::get));
      }
    }
    return all;
  }

  @Override
  public RowType columns() {
    return new RowType(List.of());
  }

  @Override
  public SchemaInference inference() {
    return new SchemaInference(source.get(), columns());
  }

  @Override
  public Extent extent() {
    long end = records().stream().mapToLong(record -> record.offset() + 1).max().orElse(0);
    return new Extent(end, end, false);
  }

  @Override
  public boolean hasExpired() {
    return expiredBefore > 0;
  }

  @Override
  public void forEach(long from, Set<String> files, Consumer<Landed> action) {
    readings += from == 0 ? 1 : 0;
    landed().stream()
        .filter(record -> record.offset() >= Math.max(from, expiredBefore))
        .filter(record -> files == null || files.contains(record.file()))
        .forEach(action);
  }

  @Override
  public Predicate<Landed> current() {
    List<Landed> replacing = landed().stream().filter(it -> it.landing().replaces()).toList();
    return record ->
        record.landing().row() != null && replacing.stream().noneMatch(it -> voids(it, record));
  }

  private static boolean voids(Landed replacing, Landed record) {
    byte[] listed = replacing.headers().apply(HeaderNames.VOIDS);
    return listed == null
        ? record.file().equals(replacing.file()) && record.offset() < replacing.offset()
        : VoidedOffsets.parse(listed).stream()
            .anyMatch(range -> range.first() <= record.offset() && record.offset() <= range.last());
  }

  @Override
  public void keepCopy(String sha256, Path file) {
    onCopy.run();
    try (InputStream content = new DiskFile(file).unzipped()) {
      copies.put(sha256, content.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void dropCopy(String sha256, Path file) {
    copies.remove(sha256);
  }

  @Override
  public boolean hasCopy(String sha256, Path file) {
    return copies.containsKey(sha256);
  }

  @Override
  public InputStream openCopy(String sha256, Path file) {
    return new ByteArrayInputStream(copies.get(sha256));
  }

  @Override
  public Optional<byte[]> list() {
    return Optional.ofNullable(list);
  }

  @Override
  public void keepList(byte[] kept) {
    list = kept.clone();
  }

  @Override
  public List<Proof> proofs() {
    return proofs;
  }

  @Override
  public void keepProofs(List<Proof> more) {
    proofs.addAll(more);
  }
}
