package dev.refinery.lake.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;

class CompactionPolicyTest {
  private static final PartitionSpec SPEC = PartitionSpec.unpartitioned();
  private static final int ROW_BYTES = 50;

  private final List<File> files = new ArrayList<>();
  private long rewritten;
  private int made;

  private static final class File implements CompactionPolicy.Candidate {
    final DataFile data;
    long live;

    File(int name, long rows) {
      live = rows;
      data =
          DataFiles.builder(SPEC)
              .withPath(name + ".parquet")
              .withRecordCount(rows)
              .withFileSizeInBytes(rows * ROW_BYTES)
              .build();
    }

    @Override
    public DataFile data() {
      return data;
    }

    @Override
    public long liveRows() {
      return live;
    }
  }

  @Test
  void aGrowingTableKeepsFewFilesAndRewritesEachRowAFewTimes() {
    for (int commit = 0; commit < 5000; commit++) {
      files.add(new File(made++, 1000));
      compact();
      assertThat(files.stream().filter(CompactionPolicy::isSmall)).hasSizeLessThan(25);
    }
    assertThat(rewritten).isLessThan(6 * 5_000_000L);
  }

  @Test
  void aChangingTableKeepsFewDeletedRowsAndRewritesFewForEachChange() {
    for (int i = 0; i < 10; i++) {
      files.add(new File(made++, 1_000_000));
    }
    long changes = 0;
    for (int commit = 0; commit < 2000; commit++) {
      long updated = 0;
      for (File file : files) {
        updated += file.live / 500;
        file.live -= file.live / 500;
      }
      files.add(new File(made++, updated));
      changes += updated;
      compact();
      assertThat(files.stream().mapToLong(file -> file.data.recordCount()).sum())
          .isLessThanOrEqualTo(10_000_000 * 20 / 17);
      assertThat(files).hasSizeLessThan(60);
    }
    assertThat(rewritten).isLessThan(7 * changes);
  }

  @Test
  void smallAppendsAfterALargeLoadDoNotRewriteIt() {
    for (int i = 0; i < 100; i++) {
      files.add(new File(made++, 120_000));
    }
    for (int commit = 0; commit < 2000; commit++) {
      files.add(new File(made++, 500));
      List<File> chosen = CompactionPolicy.TIDY.chooseInAnyOrder(files, SPEC, 200_000);
      long rows = chosen.stream().mapToLong(File::liveRows).sum();
      if (files.removeAll(chosen)) {
        files.add(new File(made++, rows));
      }
      rewritten += rows;
    }
    assertThat(files).hasSizeLessThan(130);
    assertThat(rewritten).isLessThan(5 * 1_000_000);
  }

  private void compact() {
    for (List<File> group :
        CompactionPolicy.TIDY.choose(List.copyOf(files), SPEC, Long.MAX_VALUE)) {
      int at = Collections.indexOfSubList(files, group);
      assertThat(at).as("A group's files are neighbours").isNotNegative();
      files.removeAll(group);
      long rows = group.stream().mapToLong(File::liveRows).sum();
      rewritten += rows;
      for (long full = (128 << 20) / ROW_BYTES; rows > 0; rows -= full) {
        files.add(at++, new File(made++, Math.min(rows, full)));
      }
    }
  }
}
