package dev.refinery.ingest.landing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.Topics;
import dev.refinery.ingest.landing.Archive.Landed;
import dev.refinery.ingest.landing.LandingReport.Kind;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Each landing is first foretold as {@code check} does it, and the two must agree. */
@Timeout(120)
class ChangedFilesTest {
  @RegisterExtension static final SharedBroker BROKER = new SharedBroker();
  private static int projects;

  @TempDir Path folder;
  private final Map<String, String> kafka = BROKER.properties();
  private Project project;
  private Source source;
  private FileLander lander;
  private LandingReport result;
  private long writes;
  private final List<Landed> current = new ArrayList<>();
  private final TopicArchive archive = new TopicArchive(kafka, () -> source);

  @BeforeEach
  void nameProject() {
    projects++;
  }

  @AfterEach
  void closeLander() {
    Optional.ofNullable(lander).ifPresent(FileLander::close);
  }

  @Test
  void onlyTheChangedRowsOfAKeyLand() throws IOException {
    define("{files: in, key: id}");
    land("1.csv", "id,n\n1,2.5\n2,7\n2,8\n3,1\n");

    assertThat(land("1.csv", "\uFEFFn;id\r\n7;2\r\n\"1\";3\r\n8;2\r\n2,50;1\r\n")).isEmpty();
    assertThat(result.advice())
        .extracting(Advice::message)
        .containsExactly("in/1.csv has changed, but has no new or changed row.");
    assertThat(land("1.csv", "id,n\n1,6\n2,0\n2,8\n3,1\n3,2\n3,1\n4,1\n"))
        .containsExactly("+1.csv:1 1,6", "+1.csv:5 3,2", "+1.csv:6 3,1", "+1.csv:7 4,1");
    assertThat(land("1.csv", "id,n\n1,2.5\n2,7\n3,1\n4,1\n"))
        .containsExactly("+1.csv:1 1,2.5", "+1.csv:2 2,7");

    assertThat(land("1.csv", "id,n\n1,9\n2,7\n")).isEmpty();
    assertThat(result.refusal().orElseThrow())
        .contains("in/1.csv", "id = 3 and 1 more", "redelivery: replace", "redelivery: append");
    define("{files: {path: in, redelivery: append}, key: id}");
    assertThat(land()).containsExactly("+1.csv:1 1,9");

    Files.delete(folder.resolve("in/1.csv"));
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("in/1.csv.gz")))) {
      out.write("id,n\n2,3\n1,9\n".getBytes(UTF_8));
    }
    assertThat(land()).containsExactly("+1.csv.gz:1 2,3");
  }

  @Test
  void aReplacementVoidsOnlyWhatHasChanged() throws IOException {
    define("{files: {path: in, redelivery: replace}, key: id, order_by: at}");
    land("1.csv", "id,at,n\n1,1,a\n1,2,a\n2,1,a\n3,1,a\n");

    assertThat(land("1.csv", "id,at,n\n3,1,a\n2,1,a\n1,2,a\n1,1,a\n")).isEmpty();
    assertThat(land("1.csv", "id,at,n\n1,1,b\n1,2,a\n3,1,a\n"))
        .containsExactly("-1.csv:1 1,1,a", "-1.csv:3 2,1,a", "+1.csv:1 1,1,b");
    assertThat(land("1.csv", "id,at,n\n1,1,a\n1,2,a\n"))
        .containsExactly("-1.csv:4 3,1,a", "-1.csv:1 1,1,b", "+1.csv:1 1,1,a");
  }

  @Test
  void aChangeEventStaysBehindADeleteOrATruncate() throws IOException {
    define("{files: in, format: debezium-json, key: id, order_by: at}");
    String create = "{\"op\":\"c\",\"after\":{\"id\":%d,\"at\":1,\"n\":%d}}\n";
    String delete = "{\"op\":\"d\",\"before\":{\"id\":1}}\n";
    land("1.jsonl", create.formatted(1, 1) + delete + create.formatted(2, 1));

    assertThat(land("1.jsonl", create.formatted(1, 2) + delete + create.formatted(2, 1)))
        .extracting(change -> change.split(" ", -1)[0])
        .containsExactly("+1.jsonl:1", "+1.jsonl:2");
    assertThat(
            land(
                "1.jsonl",
                create.formatted(1, 2) + delete + "{\"op\":\"t\"}\n" + create.formatted(2, 1)))
        .extracting(change -> change.split(" ", -1)[0])
        .containsExactly("+1.jsonl:3", "+1.jsonl:4");
  }

  @Test
  void aFileWithoutAKeyMayOnlyGrow() throws IOException {
    define("{files: in}");
    land("a.csv", "p,n\na,1\nb,1");
    int readings = archive.readings;

    assertThat(land("a.csv", "p,n\na,1\nb,1\na,1\n")).containsExactly("+a.csv:3 a,1");
    assertThat(archive.readings).isEqualTo(readings);
    assertThat(archive.copies).hasSize(1);
    assertThat(land("a.csv", "n,p\r\n1,b\r\n1,a\r\n1,a\r\n2,c\r\n"))
        .containsExactly("+a.csv:4 2,c");
    assertThat(land("a.csv", "n,p\r\n1,b\r\n1,a\r\n1,a\r\n2,cd\r\n")).isEmpty();
    assertThat(result.refusal().orElseThrow()).contains("in/a.csv", "redelivery");

    archive.expiredBefore = Long.MAX_VALUE;
    assertThat(land("a.csv", "n,p\r\n1,b\r\n1,a\r\n1,a\r\n2,c\r\n3,d\r\n")).hasSize(1);
    assertThat(land("a.csv", "n,p\n4,e\n")).isEmpty();
    assertThat(result.refusal().orElseThrow()).contains("expire");
  }

  @Test
  void filesThatLandAtEveryByteEndAsTheirWholeRows() throws IOException {
    Map<String, String> files =
        Map.of("a.csv", "id,n\n1,5\n12,15", "b.jsonl", "{\"id\":3}\n", "c.log", "é\r\nab\n");
    for (String key : List.of("", ", key: id")) {
      projects++;
      define("{files: {path: in, bad_records: reject}" + key + "}");
      for (int length = 1; length <= 14; length++) {
        for (Map.Entry<String, String> file : files.entrySet()) {
          byte[] whole = file.getValue().getBytes(UTF_8);
          write(file.getKey(), Arrays.copyOf(whole, Math.min(length, whole.length)));
        }
        assertThat(lander.land(source, archive, ProgressListener.NONE).refusal()).isEmpty();
      }
      assertThat(archive.landed().stream().filter(archive.current()).map(ChangedFilesTest::show))
          .containsExactlyInAnyOrder(
              "a.csv:1 1,5", "a.csv:2 12,15", "b.jsonl:1 3", "c.log:1 é", "c.log:2 ab");
      archive.list = null;
    }
  }

  @Test
  void renamesAreFollowedThroughARotationAndALostLedger() throws Exception {
    define("{files: in}");
    assertThat(land("app.log", "a\nb\n", "twin.log", "a\nb\n")).hasSize(4);

    assertThat(land("app.1.log", "a\nb\nc\n", "app.log", "d\n"))
        .containsExactly("+app.1.log:3 c", "+app.log:1 d");
    assertThat(result.advice())
        .extracting(Advice::message)
        .containsExactly("in/app.log was renamed to in/app.1.log, so its rows do not land again.");
    deleteLedgerBefore(3);
    assertThat(land("app.2.log", "a\nb\nc\n", "app.1.log", "d\n", "app.log", "e"))
        .containsExactly("+app.log:1 e");
    deleteLedgerBefore(-1);
    assertThat(land("app.2.log", "a\r\nb\r\nc\r\nf\r\n", "app.log", "ef\n"))
        .containsExactly("-app.log:1 e", "+app.2.log:4 f", "+app.log:1 ef");

    Files.delete(folder.resolve("in/twin.log"));
    assertThat(land()).isEmpty();
    assertThat(land("later.log", "a\nb\n")).hasSize(2);
    Files.delete(folder.resolve("in/later.log"));
    assertThat(land("elsewhere/later.log", "a\nb\n")).hasSize(2);

    define("{files: {path: in, redelivery: replace}}");
    assertThat(land("app.1.log", "x\n")).containsExactly("-app.log:1 d", "+app.1.log:1 x");
  }

  @Test
  void checkAndStatusForetellASeriesOfChanges() throws IOException {
    Random random = new Random(1);
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    Set<AdviceCode> codes = EnumSet.noneOf(AdviceCode.class);
    int refusals = 0;
    for (String settings :
        List.of("in", "in, key: id", "{path: in, redelivery: replace}, key: id")) {
      projects++;
      archive.list = null;
      current.clear();
      define("{files: " + settings + "}");
      Map<String, String> files = new TreeMap<>();
      for (int step = 0; step < 12; step++) {
        change(files, step, random);
        List<String> waiting = unlanded().stream().map(UnlandedFile::name).toList();
        List<String> changes = land();

        assertThat(changes.stream().filter(it -> it.startsWith("+")))
            .hasSize((int) result.records());
        assertThat(changes.stream().anyMatch(it -> it.startsWith("-")))
            .isEqualTo(!result.replacing().isEmpty());
        if (result.refusal().isEmpty()) {
          assertThat(waiting).isEqualTo(result.names());
        }
        assertThat(
                unlanded().stream()
                    .findFirst()
                    .map(it -> it.name() + " was refused: " + it.refusal().orElseThrow()))
            .isEqualTo(result.refusal());
        result.files().forEach(file -> kinds.add(file.kind()));
        result.advice().forEach(advice -> codes.add(advice.code()));
        refusals += result.refusal().isPresent() ? 1 : 0;
      }
    }
    assertThat(kinds).containsExactly(Kind.values());
    assertThat(codes).contains(AdviceCode.RENAMED_FILE);
    assertThat(refusals).isPositive();
  }

  /** Adds a file, or grows, corrects, renames or deletes one, and leaves only these on disk. */
  private void change(Map<String, String> files, int step, Random random) throws IOException {
    String added = step + ".csv";
    String name = Iterables.get(files.keySet(), random.nextInt(Math.max(1, files.size())), added);
    String text = files.getOrDefault(name, "");
    switch (files.isEmpty() ? 0 : random.nextInt(5)) {
      case 0 -> files.put(added, "id,n\n%d,1\n%d,1\n".formatted(100 + step, 200 + step));
      case 1 -> files.put(name, text + step + ",1\n");
      case 2 -> files.put(name, text.replaceFirst(",\\d+", "," + (step + 2)));
      case 3 -> files.put(added, files.remove(name));
      default -> files.remove(name);
    }
    Path in = Files.createDirectories(folder.resolve("in"));
    MoreFiles.deleteDirectoryContents(in);
    for (Map.Entry<String, String> file : files.entrySet()) {
      write(file.getKey(), file.getValue().getBytes(UTF_8));
    }
  }

  /** As {@code status} finds them. */
  private List<UnlandedFile> unlanded() throws IOException {
    LandedFiles landed = new LandedFiles(project);
    Journal.read(KafkaNames.ledgerTopic(project.name()), new KafkaCluster(kafka), landed::add);
    return landed.missing(source, source.files(), archive);
  }

  @Test
  void aNewFileThatBeginsLikeAShortOneThatHasGoneLandsWhole() throws IOException {
    define("{files: in}");
    land("mon.log", "milk\n");
    Files.delete(folder.resolve("in/mon.log"));

    assertThat(land("tue.log", "milk\neggs\n", "tue (1).log", "ham\n"))
        .containsExactly("+tue.log:1 milk", "+tue.log:2 eggs", "+tue (1).log:1 ham");
  }

  @Test
  void aRenameMayTakeAMomentWhileFollowing() throws IOException {
    define("{files: in}");
    lander.waitForQuietFiles(Duration.ofSeconds(1));
    land("a.log", "a\n");
    Files.delete(folder.resolve("in/a.log"));
    land();

    assertThat(land("b.log", "a\n")).isEmpty();
  }

  @Test
  void theRecordsTellWhatHasLandedWhereNoListDoes() throws Exception {
    define("{files: in}");
    land("a.csv", "n\n1\n1\n", "b.csv", "n\n2\n");
    archive.list = "{\"end\": 3, \"fil".getBytes(UTF_8);
    deleteLedgerBefore(-1);

    assertThat(land("b.csv", "n\n2\n3\n")).containsExactly("+b.csv:2 3");
  }

  @Test
  void anEntryWithoutASizeGoesByItsCopy() throws Exception {
    define("{files: in}");
    String cut = "id,n\n1,5\n2,1";
    land("a.csv", cut);
    String sha256 = Hashing.sha256().hashString(cut, UTF_8).toString();
    try (var producer =
        new KafkaProducer<>(
            new HashMap<String, Object>(kafka), new StringSerializer(), new StringSerializer())) {
      String entry = "%s 2 %1$s %s".formatted(sha256, LedgerEntry.settingsOf(source.files()));
      producer
          .send(new ProducerRecord<>(KafkaNames.ledgerTopic(project.name()), "s:in/a.csv", entry))
          .get();
    }
    lander.close();

    assertThat(land("a.csv", cut + "5\n")).containsExactly("-a.csv:2 2,1", "+a.csv:2 2,15");
  }

  @Test
  void aTopicOfPositionsThatKafkaWouldEmptyIsRefused() throws Exception {
    String topic = "p" + projects + ".captured.s";
    try (Admin admin = Admin.create(new HashMap<>(kafka))) {
      NewTopic theirs = new NewTopic(topic, 1, (short) 1);
      admin
          .createTopics(List.of(theirs.configs(Map.of("cleanup.policy", "compact,delete"))))
          .all()
          .get();
    }

    assertThatThrownBy(
            () -> define("{postgres: {url: 'jdbc:postgresql://localhost/shop', table: t}}"))
        .hasMessageContainingAll(topic, "compact,delete", "--add-config cleanup.policy=compact");
  }

  private void define(String sourceYaml) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        "{name: p" + projects + ", sources: {s: " + sourceYaml + "}}");
    project = ProjectReader.read(folder, Map.of(), null);
    source = project.sources().get(0);
    Topics.ensure(kafka, project);
    closeLander();
    lander = new FileLander(project, kafka);
  }

  /** As retention does; -1 is the topic's end. */
  private void deleteLedgerBefore(long offset) throws Exception {
    lander.close();
    String topic = KafkaNames.ledgerTopic(project.name());
    try (Admin admin = Admin.create(new HashMap<>(kafka))) {
      AlterConfigOp deleting =
          new AlterConfigOp(new ConfigEntry("cleanup.policy", "delete"), AlterConfigOp.OpType.SET);
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      admin.incrementalAlterConfigs(Map.of(resource, List.of(deleting))).all().get();
      while (!admin
          .describeConfigs(List.of(resource))
          .all()
          .get()
          .get(resource)
          .get("cleanup.policy")
          .value()
          .equals("delete")) {
        Thread.sleep(10);
      }
      Thread.sleep(100);
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
          .all()
          .get();
    }
  }

  private void write(String name, byte[] content) throws IOException {
    Path file = folder.resolve("in").resolve(name);
    Files.createDirectories(file.getParent());
    Files.setLastModifiedTime(Files.write(file, content), FileTime.fromMillis(++writes));
  }

  /** Writes each name's text, and gives the records that became void, then those that landed. */
  private List<String> land(String... namesAndTexts) throws IOException {
    for (int i = 0; i < namesAndTexts.length; i += 2) {
      write(namesAndTexts[i], namesAndTexts[i + 1].getBytes(UTF_8));
    }
    LandingReport foretold = new LandingForecast(project, source, source.files(), archive).report();
    result = lander.land(source, archive, ProgressListener.NONE);
    assertThat(foretold.files()).isEqualTo(result.files());
    assertThat(foretold.advice()).isEqualTo(result.advice());
    assertThat(foretold.refusal().map(text -> text.replace("would be", "was")))
        .isEqualTo(result.refusal());

    long last = current.stream().mapToLong(Landed::offset).max().orElse(-1);
    Predicate<Landed> isCurrent = archive.current();
    List<String> changes = new ArrayList<>();
    current.stream().filter(isCurrent.negate()).forEach(gone -> changes.add("-" + show(gone)));
    current.clear();
    archive.landed().stream().filter(isCurrent).forEach(current::add);
    current.stream().filter(it -> it.offset() > last).forEach(it -> changes.add("+" + show(it)));
    return changes;
  }

  /** Its file, its row, and its values without their names. */
  private static String show(Landed record) {
    return "%s:%d %s"
        .formatted(
            record.file().substring("in/".length()),
            record.landing().row(),
            new String(record.value(), UTF_8).replaceAll("\"\\w+\":|[\"{}]", ""));
  }
}
