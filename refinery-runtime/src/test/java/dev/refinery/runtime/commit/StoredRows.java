package dev.refinery.runtime.commit;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;

/**
 * Reads snapshots with Iceberg's own classes. Every data table's row is a pair of numbers. Files
 * never change, so each is read once at most, and not at all if the simulation wrote it.
 */
final class StoredRows {
  record Pair(long key, long value) {}

  /** A row of the commit log. */
  record Logged(
      long id,
      String epoch,
      long offset,
      Map<String, Long> snapshots,
      Map<String, Long> rows,
      List<Long> pausedAt) {}

  private final MemoryFiles io;
  private final Map<String, List<ContentFile<?>>> manifests = new HashMap<>();
  private final Map<String, List<Pair>> pairs = new HashMap<>();
  private final Map<String, List<Logged>> logged = new HashMap<>();
  private final Map<String, Set<Integer>> positions = new HashMap<>();

  StoredRows(MemoryFiles io) {
    this.io = io;
  }

  /** Notes what a Parquet file holds. */
  DataFile wrote(DataFile file, List<Pair> rows) {
    pairs.put(file.location(), rows);
    return file;
  }

  /** An empty stand-in for a file that the product never opens, which saves encoding it. */
  DataFile data(List<Pair> rows) {
    return wrote(
        DataFiles.builder(PartitionSpec.unpartitioned())
            .withPath(newFile())
            .withRecordCount(rows.size())
            .withFileSizeInBytes(1)
            .build(),
        rows);
  }

  /** Likewise, for position deletes. */
  DeleteFile deletes(DataFile from, Set<Integer> deleted) {
    String location = newFile();
    positions.put(location, deleted);
    return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
        .ofPositionDeletes()
        .withPath(location)
        .withReferencedDataFile(from.location())
        .withRecordCount(deleted.size())
        .withFileSizeInBytes(1)
        .build();
  }

  private String newFile() {
    InMemoryOutputFile file =
        io.newOutputFile("memory://lake/data/" + UUID.randomUUID() + ".parquet");
    file.create();
    return file.location();
  }

  /** The snapshot's data and delete files. */
  List<ContentFile<?>> files(TableMetadata table, @Nullable Snapshot snapshot) {
    List<ContentFile<?>> files = new ArrayList<>();
    if (snapshot != null) {
      for (ManifestFile manifest : snapshot.allManifests(io)) {
        files.addAll(manifests.computeIfAbsent(manifest.path(), path -> read(table, manifest)));
      }
    }
    return files;
  }

  private List<ContentFile<?>> read(TableMetadata table, ManifestFile manifest) {
    if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
      return List.of();
    }
    return manifest.content() == ManifestContent.DATA
        ? List.copyOf(all(ManifestFiles.read(manifest, io, table.specsById())))
        : List.copyOf(all(ManifestFiles.readDeleteManifest(manifest, io, table.specsById())));
  }

  /** The rows of a file that the simulation wrote. */
  List<Pair> pairs(DataFile file) {
    return pairs.get(file.location());
  }

  /** The live rows, by key. */
  List<Pair> pairs(TableMetadata table, Snapshot snapshot) {
    List<ContentFile<?>> files = files(table, snapshot);
    SetMultimap<String, Integer> deleted = HashMultimap.create();
    for (DeleteFile file : Iterables.filter(files, DeleteFile.class)) {
      deleted.putAll(file.referencedDataFile(), positions.get(file.location()));
    }
    List<Pair> live = new ArrayList<>();
    for (DataFile file : Iterables.filter(files, DataFile.class)) {
      List<Pair> rows =
          pairs.computeIfAbsent(file.location(), at -> parquet(table, at, StoredRows::pair));
      IntStream.range(0, rows.size())
          .filter(position -> !deleted.containsEntry(file.location(), position))
          .forEach(position -> live.add(rows.get(position)));
    }
    live.sort(Comparator.comparingLong(Pair::key));
    return live;
  }

  /** The log's rows, by id. */
  List<Logged> log(TableMetadata table) {
    return files(table, table.currentSnapshot()).stream()
        .map(
            file ->
                logged.computeIfAbsent(
                    file.location(), at -> parquet(table, at, StoredRows::logged)))
        .flatMap(List::stream)
        .sorted(Comparator.comparingLong(Logged::id))
        .toList();
  }

  private static Pair pair(Record row) {
    return new Pair(row.get(0, Long.class), row.get(1, Long.class));
  }

  @SuppressWarnings("unchecked") // Generic records are untyped.
  private static Logged logged(Record row) {
    return new Logged(
        (Long) row.getField("commit_id"),
        (String) row.getField("epoch"),
        (Long) ((List<Record>) row.getField("offsets")).get(0).getField("next_offset"),
        (Map<String, Long>) row.getField("snapshots"),
        (Map<String, Long>) row.getField("row_counts"),
        ((List<Record>) row.getField("paused"))
            .stream().map(pause -> (Long) pause.getField("reflects_commit")).toList());
  }

  private <T> List<T> parquet(TableMetadata table, String location, Function<Record, T> convert) {
    CloseableIterable<Record> rows =
        Parquet.read(io.newInputFile(location))
            .project(table.schema())
            .createReaderFunc(type -> GenericParquetReaders.buildReader(table.schema(), type))
            .build();
    return all(CloseableIterable.transform(rows, convert));
  }

  private static <T> List<T> all(CloseableIterable<T> items) {
    try (items) {
      return Lists.newArrayList(items);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
