package dev.refinery.ingest.landing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import dev.refinery.ingest.Topics;
import dev.refinery.model.Advice;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class FileLanderTest {
  @RegisterExtension static final SharedBroker BROKER = new SharedBroker();

  @TempDir Path folder;
  private final Map<String, String> kafka = BROKER.properties();
  private final TopicArchive archive = new TopicArchive(kafka, () -> this.source);
  private String projectName;
  private Project project;
  private Source source;

  @BeforeEach
  void nameProject(TestInfo test) {
    projectName = test.getTestMethod().orElseThrow().getName();
  }

  @Test
  void progressCountsBothReadingsOfTheNewFilesAndMovesWithinOne() throws IOException {
    define("{files: in/*}");
    write("old.jsonl", "{\"id\": 1}\n".repeat(100));
    land();
    write("a.jsonl", "{\"id\": 2}\n".repeat(8192));
    write("b.jsonl", "{\"id\": 3}\n".repeat(8192));
    Set<String> reports = new LinkedHashSet<>();

    try (FileLander lander = new FileLander(project, kafka)) {
      lander.land(source, archive, (work, records, share) -> reports.add(records + " " + share));
    }

    assertThat(reports)
        .containsExactly("0 0.25", "0 0.5", "4096 0.625", "8192 0.75", "12288 0.875", "16384 1.0");
  }

  @Test
  void landsEachContentOnceInNameOrder() throws IOException {
    define("{files: in/*, key: id, partitions: 3}");
    write("b.jsonl", "{\"id\": 3}\n");
    write("a.csv", "id;v\n1;2,5\n2;\n");

    assertLanded(land(), 2, 3);
    assertThat(archive.copies).hasSize(2);
    assertLanded(land(), 0, 0);
    for (int id : List.of(4, 3)) {
      write("b.jsonl", "{\"id\": 3, \"n\": " + id + "}\n");
      assertLanded(land(), 1, 1);
    }

    assertThat(values())
        .containsExactly(
            "{\"id\":\"1\",\"v\":\"2,5\"}",
            "{\"id\":\"2\",\"v\":null}",
            "{\"id\": 3}",
            "{\"id\": 3, \"n\": 4}",
            "{\"id\": 3, \"n\": 3}");
    Map<String, byte[]> headers = new HashMap<>();
    records().get(1).headers().forEach(header -> headers.put(header.key(), header.value()));
    assertThat(headers)
        .containsExactlyInAnyOrderEntriesOf(
            new LandingHeaders("in/a.csv", 2L, Encoding.TEXT_DECIMAL_COMMA, null).headers());
  }

  @Test
  void theFirstRecordOfAKnownNameSaysThatItReplaces() throws IOException {
    define("{files: {path: in/*, redelivery: replace}}");
    write("a.csv", "n\n1\n2\n");
    write("b.log", "x\ny\n");
    write("c.json", "[{\"n\": 1}]");
    write("d.xml", "<item><n>1</n></item>");
    assertThat(land().advice()).isEmpty();

    write("a.csv", "n\n");
    write("b.log", "");
    write("c.json", "[]");
    write("d.xml", "<item><n>2</n></item>");
    assertThat(land().advice())
        .extracting(Advice::message)
        .contains("in/b.log replaces its earlier content.");
    write("a.csv", "n\n1\n2\n");
    land();

    assertThat(records().stream().map(FileLanderTest::origin))
        .containsExactly(
            "in/a.csv 1",
            "in/a.csv 2",
            "in/b.log 1",
            "in/b.log 2",
            "in/c.json 1",
            "in/d.xml 1",
            "in/a.csv null replaces",
            "in/b.log null replaces",
            "in/c.json null replaces",
            "in/d.xml 1 replaces",
            "in/a.csv 1 replaces",
            "in/a.csv 2");
  }

  @Test
  void contentIsJudgedUnzipped() throws IOException {
    define("{files: {path: in/*, redelivery: append}}");
    String sha256 = zip("early.log.gz", "landed\n", 1);
    String content = Hashing.sha256().hashString("landed\n", UTF_8).toString();
    String entry = "%s 1 %s %s".formatted(sha256, content, LedgerEntry.settingsOf(source.files()));
    try (var earlierRelease = producer(new HashMap<>(kafka))) {
      earlierRelease.send(
          new ProducerRecord<>(KafkaNames.ledgerTopic(project.name()), "s:in/early.log.gz", entry));
    }
    zip("late.log.gz", "x\n", 1);
    assertLanded(land(), 1, 1);

    zip("early.log.gz", "landed\n", 2);
    zip("late.log.gz", "x\n", 2);
    assertLanded(land(), 0, 0);
    zip("late.log.gz", "y\n", 2);
    assertLanded(land(), 1, 1);
    assertThat(values()).containsExactly("{\"line\":\"x\"}", "{\"line\":\"y\"}");
  }

  @Test
  void saysOnceThatNewSettingsLeaveLandedFilesAlone() throws IOException {
    define("{files: in/*}");
    write("a.csv", "n\nNA\n");
    land();

    define("{files: {path: in/*, nulls: NA, redelivery: replace}}");
    assertThat(land().advice()).singleElement().asString().contains("do not apply");
    assertLanded(land(), 0, 0);
    write("a.csv", "n\nNA\n\n");
    land();
    assertThat(values()).containsExactly("{\"n\":\"NA\"}", "{\"n\":null}");
  }

  @Test
  void aDumpOfAReplacingRecordReplacesNothing() throws IOException {
    define("{files: {path: in/*, format: kcat}}");
    write(
        "dump",
        """
        {"payload": "{}", "headers": ["refinery.file", "a.csv", "refinery.replaces", "a.csv"]}
        """);
    land();
    assertThat(records().stream().map(FileLanderTest::origin)).containsExactly("in/dump 1");
  }

  @Test
  void aRefusalStopsLaterFilesOnly() throws IOException {
    define("{files: in/*, columns: {n: bigint}}");
    write("1.csv", "n\n1\n");
    write("2.csv", "n\n2\nmany\n");
    write("3.csv", "n\n3\n");

    assertThat(land().refusal().orElseThrow())
        .contains("in/2.csv", "row 2", "many", "bad_records: reject");
    assertThat(values()).containsExactly("{\"n\":\"1\"}");

    write("2.csv", "n\n2\n");
    assertLanded(land(), 2, 2);
    write("1.csv", "n\n9\n");
    assertThat(land().refusal().orElseThrow()).contains("in/1.csv", "redelivery");
  }

  @Test
  void badRecordsLandButUnreadableFilesDoNot() throws IOException {
    define("{files: {path: in/*, bad_records: reject}}");
    write("1.csv", "a,b\n1,2\n3\n");
    Files.write(folder.resolve("in/2.csv"), "a\né\n".getBytes(ISO_8859_1));

    assertThat(land().refusal().orElseThrow()).contains("in/2.csv", "\"encoding\"");
    assertThat(values()).containsExactly("{\"a\":\"1\",\"b\":\"2\"}", "3");

    Files.move(folder.resolve("in/2.csv"), folder.resolve("in/2.csv.gz"));
    assertThat(land().refusal().orElseThrow()).contains("in/2.csv.gz", "gzip");
  }

  @Test
  void landsARecordOfTheLargestSize() throws IOException {
    define("{files: in/*}");
    write("1.jsonl", "{\"a\":\"" + "x".repeat((8 << 20) - 8) + "\"}\n");

    assertLanded(land(), 1, 1);
    assertThat(values().get(0).getBytes(UTF_8).length).isEqualTo(8 << 20);
  }

  @Test
  void aFileThatChangesIsNotCommitted() throws IOException {
    define("{files: in/*}");
    write("1.csv", "n\n1\n");
    write("2.csv", "n\n2\n");

    archive.onCopy = () -> write("2.csv", "n\n2\n3\n");
    LandingReport first = land();
    archive.onCopy = () -> {};

    assertThat(first.names()).containsExactly("in/1.csv");
    assertThat(first.refusal().orElseThrow()).contains("in/2.csv changed");
    assertLanded(land(), 1, 2);
    assertThat(values()).containsExactly("{\"n\":\"1\"}", "{\"n\":\"2\"}", "{\"n\":\"3\"}");
  }

  @Test
  void aFileWhoseCopyFailsIsNotCommitted() throws IOException {
    define("{files: in/*}");
    write("1.csv", "n\n1\n");

    archive.onCopy =
        () -> {
          throw new IllegalStateException("disk full");
        };
    assertThatThrownBy(this::land).hasMessage("disk full");
    archive.onCopy = () -> {};
    assertLanded(land(), 1, 1);
    assertThat(values()).hasSize(1);
  }

  @Test
  void waitsForQuietFiles() throws IOException {
    define("{files: in/*}");
    List.of("1.csv", "2.csv", "3.csv").forEach(name -> write(name, "n\n1\n"));
    age("1.csv");
    age("3.csv");

    try (FileLander lander = new FileLander(project, kafka)) {
      lander.waitForQuietFiles(Duration.ofHours(1));
      assertLanded(lander.land(source, archive, ProgressListener.NONE), 1, 1);
      age("2.csv");
      assertLanded(lander.land(source, archive, ProgressListener.NONE), 2, 2);
    }
  }

  @Test
  void recoveryAbortsTheTransactionOfAKilledRun() throws IOException {
    define("{files: in/*}");
    Map<String, Object> transactional = new HashMap<>(kafka);
    transactional.put("transactional.id", KafkaNames.ledgerTopic(project.name()));
    try (var killed = producer(transactional);
        var other = producer(new HashMap<>(kafka));
        FileLander lander = new FileLander(project, kafka)) {
      killed.initTransactions();
      killed.beginTransaction();
      killed.send(new ProducerRecord<>(source.topic(), "half a file"));
      killed.flush();
      other.send(new ProducerRecord<>(source.topic(), "later"));
      other.flush();
      assertThat(values()).isEmpty();

      lander.recover();

      assertThat(values()).containsExactly("later");
    }
  }

  private static KafkaProducer<String, String> producer(Map<String, Object> settings) {
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  private static String origin(ConsumerRecord<byte[], byte[]> record) {
    Map<String, byte[]> headers = new HashMap<>();
    record.headers().forEach(header -> headers.put(header.key(), header.value()));
    LandingHeaders landing = LandingHeaders.from(headers::get);
    return landing.file() + " " + landing.row() + (landing.replaces() ? " replaces" : "");
  }

  private static void assertLanded(LandingReport report, int files, long records) {
    assertThat(report.files()).hasSize(files);
    assertThat(report.records()).isEqualTo(records);
    assertThat(report.refusal()).isEmpty();
    assertThat(report.advice()).isEmpty();
  }

  private void define(String sourceYaml) throws IOException {
    Files.createDirectories(folder.resolve("in"));
    Files.writeString(
        folder.resolve("refinery.yaml"),
        "{name: " + projectName + ", sources: {s: " + sourceYaml + "}}");
    project = ProjectReader.read(folder, Map.of(), null);
    source = project.sources().get(0);
    Topics.ensure(kafka, project);
  }

  private void write(String name, String text) {
    try {
      Files.writeString(folder.resolve("in").resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the hash of the file's bytes. */
  private String zip(String name, String text, int time) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(text.getBytes(UTF_8));
    }
    byte[] bytes = zipped.toByteArray();
    bytes[4] = (byte) time; // Where gzip's header has it.
    Files.write(folder.resolve("in").resolve(name), bytes);
    return Hashing.sha256().hashBytes(bytes).toString();
  }

  private void age(String name) throws IOException {
    Files.setLastModifiedTime(folder.resolve("in").resolve(name), FileTime.fromMillis(0));
  }

  /** Lands as a new run does. */
  private LandingReport land() {
    try (FileLander lander = new FileLander(project, kafka)) {
      return lander.land(source, archive, ProgressListener.NONE);
    }
  }

  private List<String> values() {
    return records().stream().map(record -> new String(record.value(), UTF_8)).toList();
  }

  private List<ConsumerRecord<byte[], byte[]>> records() {
    return archive.records();
  }
}
