package dev.refinery.lake.write;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.rows.JavaSerialized;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** What steps tell the committer before a barrier. */
public sealed interface WriterReport extends Serializable {
  TypeInformation<WriterReport> TYPE = new JavaSerialized<>(WriterReport.class);

  /** What one subtask has done to the files of one table, up to a checkpoint's barrier. */
  sealed interface Files extends WriterReport {
    TableName table();

    long checkpoint();

    List<ContentFile<?>> added();

    List<ContentFile<?>> removed();

    /** All that was written, whether or not the table is to list it. */
    default Stream<ContentFile<?>> files() {
      return added().stream();
    }
  }

  /**
   * Changes to rows.
   *
   * @param removed delete files whose positions are now in added ones
   * @param retracted the deleted rows, where they were kept
   */
  record Written(
      TableName table,
      long checkpoint,
      List<ContentFile<?>> added,
      List<ContentFile<?>> removed,
      @Nullable List<DataFile> retracted)
      implements Files {
    @Override
    public Stream<ContentFile<?>> files() {
      return Stream.concat(added.stream(), Stream.ofNullable(retracted).flatMap(List::stream));
    }
  }

  /** The same rows in other files, after the changes of that checkpoint. */
  record Compacted(
      TableName table, long checkpoint, List<ContentFile<?>> added, List<ContentFile<?>> removed)
      implements Files {}

  /**
   * The stored files that a job which has started over goes on with. All others leave the table.
   *
   * @param snapshot the one that they are from, which must still be the table's head
   * @param rows their live rows there
   */
  record Kept(TableName table, long checkpoint, long snapshot, List<String> locations, long rows)
      implements Files {
    @Override
    public List<ContentFile<?>> added() {
      return List.of();
    }

    @Override
    public List<ContentFile<?>> removed() {
      return List.of();
    }
  }

  /** Bits to set, together with the rows, in a table property that only ever gains some. */
  record Marked(TableName table, long checkpoint, String property, BitSet marks) implements Files {
    public static BitSet stored(Table table, String property) {
      return BitSet.valueOf(
          Base64.getDecoder().decode(table.properties().getOrDefault(property, "")));
    }

    static void addAll(Iterable<Marked> reports, TableChange change) {
      Map<String, BitSet> all = new HashMap<>();
      for (Marked report : reports) {
        all.computeIfAbsent(report.property, name -> stored(change.transaction().table(), name))
            .or(report.marks);
      }
      all.forEach(
          (name, bits) -> change.set(name, Base64.getEncoder().encodeToString(bits.toByteArray())));
    }

    @Override
    public List<ContentFile<?>> added() {
      return List.of();
    }

    @Override
    public List<ContentFile<?>> removed() {
      return List.of();
    }
  }

  /**
   * The rows of a table that fail in one subtask at a barrier. Negative numbers stand for rows that
   * came through another.
   *
   * @param examples some of them, each by a text that tells it from others
   */
  record Failing(TableName table, long checkpoint, long rows, Map<String, Example> examples)
      implements WriterReport {}

  /** Copies of a failing row. The reason is empty where they have only been taken back. */
  record Example(String reason, long copies) implements Serializable {
    public Example plus(Example other) {
      return new Example(reason.isEmpty() ? other.reason : reason, copies + other.copies);
    }
  }

  /** CURRENT_DATE has this value from here on. */
  record Dated(LocalDate date) implements WriterReport {}

  /** A compaction is writing files that a later barrier will report. */
  record Compacting(Instant since) implements WriterReport {}

  /**
   * How far the job's input has been read. Only this, a new date and compaction make a checkpoint
   * worth committing.
   *
   * @param upstreamCommit for a consumer, the commit of phase 1 that it has read up to
   * @param inputs for a consumer, the snapshots of the tables that it reads
   */
  record Reached(Offsets offsets, @Nullable Long upstreamCommit, Map<String, Long> inputs)
      implements WriterReport {

    public Reached(Offsets offsets) {
      this(offsets, null, Map.of());
    }

    public Reached then(Reached next) {
      return new Reached(offsets.max(next.offsets), next.upstreamCommit, next.inputs);
    }
  }
}
