package dev.refinery.lake.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.TableFolder;
import dev.refinery.lake.TableName;
import dev.refinery.lake.TestLake;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.TestCommits;
import dev.refinery.lake.write.WriterReport;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnusedFilesTest {
  @TempDir Path folder;

  @Test
  void copiesOfDeletedRowsStayExactlyAsLongAsTheirSnapshot() throws Exception {
    TableName name = TableName.phaseOne("shop", "items");
    try (Lake lake = TestLake.in(folder);
        IndexedFiles files =
            new IndexedFiles(
                TargetTable.indexed(
                    lake, name, Layout.unpartitioned(TestLake.columns("n INT")), true))) {
      for (int n = 0; n < 4; n++) {
        files.append(GenericRowData.of(n));
        if (n > 0) {
          files.delete(n - 1, GenericRowData.of(n - 1));
        }
        WriterReport written = files.finish(n);
        // The last is never committed.
        if (n < 3) {
          TestCommits.commit(lake, name, n, List.of(written));
        }
      }
      Table swept = lake.load(name);
      UnusedFiles unused = UnusedFiles.of(swept).orElseThrow();
      Supplier<Stream<String>> copies =
          () -> new TableFolder(swept).list(Retracted.FOLDER).map(FileInfo::location);
      Instant later = Instant.now().plusSeconds(60);
      assertThat(copies.get()).hasSize(3);

      unused.deleteOrphans(later, List.of());
      assertThat(copies.get()).hasSize(2);

      unused.expireSnapshots(later, Set.of());
      Table table = lake.load(name);
      assertThat(copies.get())
          .containsExactly(
              Retracted.of(table, table.currentSnapshot()).orElseThrow().get(0).location());
    }
  }
}
