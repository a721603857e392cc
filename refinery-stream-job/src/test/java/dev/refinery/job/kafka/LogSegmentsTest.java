package dev.refinery.job.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.ControlRecordType;
import org.apache.kafka.common.record.EndTransactionMarker;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogSegmentsTest {
  private static final SimpleRecord RECORD = new SimpleRecord(new byte[] {1});
  private static final Compression LZ4 = Compression.lz4().build();

  @TempDir Path folder;

  @Test
  void listsWhatAReaderOfCommittedRecordsWouldGet() throws IOException {
    segment(
        "items-0",
        0,
        MemoryRecords.withRecords(0, LZ4, RECORD, RECORD),
        transaction(2, 100),
        transaction(4, 200));
    segment(
        "items-0",
        6,
        marker(6, 100, ControlRecordType.ABORT),
        marker(7, 200, ControlRecordType.COMMIT),
        transaction(8, 100));
    Path growing = segment("items-10", 5, MemoryRecords.withRecords(5, LZ4, RECORD));
    Files.write(growing, new byte[] {0, 0, 0}, StandardOpenOption.APPEND);
    segment("items-1-0", 0, MemoryRecords.withRecords(0, LZ4, RECORD));
    Files.writeString(folder.resolve("log-start-offset-checkpoint"), "0\n1\nitems 0 1\n");

    List<String> records = new ArrayList<>();
    new LogSegments(folder)
        .forEach(
            "items", (id, partition, offset) -> records.add(id + " " + partition + " " + offset));

    assertThat(records).containsExactly("abc 0 1", "abc 0 4", "abc 0 5", "abc 10 5");

    assertThat(lagAfter("abc", 1).records()).isEqualTo(4);
    assertThat(lagAfter("abc", 5).records()).isEqualTo(2);
    assertThat(lagAfter("abc", 8))
        .returns(1L, TopicLag::records)
        .returns(List.of(), TopicLag::gaps);
    assertThat(lagAfter("abc", 0).gaps()).singleElement().asString().contains("offsets 0 to 0");
    assertThat(lagAfter("old", 8).gaps()).singleElement().asString().contains("was replaced");
  }

  private TopicLag lagAfter(String topicId, long next) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"), "name: shop\nsources: {items: {topic: items}}");
    return TopicLag.inFolder(
        folder,
        ProjectReader.read(folder, Map.of(), null).sources().get(0),
        new Offsets(List.of(new PartitionOffset("items", "items", topicId, 0, next, 0, 0, next))));
  }

  private static MemoryRecords transaction(long offset, long producer) {
    return MemoryRecords.withTransactionalRecords(
        offset, LZ4, producer, (short) 0, 0, 0, RECORD, RECORD);
  }

  private static MemoryRecords marker(long offset, long producer, ControlRecordType outcome) {
    return MemoryRecords.withEndTransactionMarker(
        offset, 0, 0, producer, (short) 0, new EndTransactionMarker(outcome, 0));
  }

  private Path segment(String partition, long firstOffset, MemoryRecords... batches)
      throws IOException {
    Path parent = Files.createDirectories(folder.resolve(partition));
    Files.writeString(parent.resolve("partition.metadata"), "version: 0\ntopic_id: abc");
    Path file = parent.resolve("%020d.log".formatted(firstOffset));
    try (FileChannel out =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      for (MemoryRecords batch : batches) {
        batch.writeFullyTo(out);
      }
    }
    return file;
  }
}
