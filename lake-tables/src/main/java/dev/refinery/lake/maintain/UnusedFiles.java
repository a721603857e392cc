package dev.refinery.lake.maintain;

import com.google.common.collect.Streams;
import dev.refinery.lake.KeptFiles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.TableFolder;
import dev.refinery.lake.files.Manifests;
import dev.refinery.lake.files.TableFiles;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;

/**
 * Deletes what a table has stopped needing: old snapshots, and own files that no snapshot names.
 * Nothing else deletes what a table has kept, so that {@code gc.enabled} is asked here alone.
 */
public final class UnusedFiles {
  private final Table table;

  private UnusedFiles(Table table) {
    this.table = table;
  }

  /** Empty for a table that forbids deletes. */
  public static Optional<UnusedFiles> of(Table table) {
    return Optional.of(table)
        .filter(it -> TableFolder.allowsDeletes(it.properties()))
        .map(UnusedFiles::new);
  }

  /**
   * A snapshot's age counts from when the next one replaced it, since a reader may have opened it
   * just before then.
   */
  void expireSnapshots(Instant cutoff, Set<Long> claimed) {
    List<Snapshot> snapshots =
        Streams.stream(table.snapshots())
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .toList();
    Set<Long> spared = new HashSet<>(claimed);
    table.refs().values().forEach(ref -> spared.add(ref.snapshotId()));
    List<Long> due = new ArrayList<>();
    for (int i = 0; i + 1 < snapshots.size(); i++) {
      if (snapshots.get(i + 1).timestampMillis() < cutoff.toEpochMilli()
          && !spared.contains(snapshots.get(i).snapshotId())) {
        due.add(snapshots.get(i).snapshotId());
      }
    }
    if (!due.isEmpty()) {
      // Iceberg's own age limit would take a claimed snapshot too.
      ExpireSnapshots expiry =
          table
              .expireSnapshots()
              .expireOlderThan(0)
              .planWith(Lake.SAME_THREAD)
              .executeDeleteWith(Lake.SAME_THREAD);
      due.forEach(expiry::expireSnapshotId);
      List<String> retracted = due.stream().map(table::snapshot).flatMap(this::retracted).toList();
      expiry.commit();
      retracted.forEach(table.io()::deleteFile);
    }
  }

  /** Compares by file name, as engines spell the same folder in different ways. */
  void deleteOrphans(Instant cutoff, Collection<String> uncommitted) {
    TableFolder folder = new TableFolder(table);
    List<String> old =
        olderThan(
            Stream.of(TableFiles.DATA, Retracted.FOLDER, TableFolder.METADATA)
                .flatMap(folder::list),
            cutoff);
    if (old.isEmpty()) {
      return;
    }
    table.refresh();
    Set<String> used =
        Stream.concat(uncommitted.stream(), reachable().stream())
            .map(TableFolder::fileName)
            .collect(Collectors.toSet());
    old.stream()
        .filter(file -> !used.contains(TableFolder.fileName(file)) && folder.owns(file))
        .forEach(table.io()::deleteFile);
  }

  /**
   * Deletes the kept files in the table's own folder, once they have been copied to their place.
   */
  void finishMove() {
    new KeptFiles(table).finishCopying().forEach(table.io()::deleteFile);
  }

  /**
   * What to delete after the table: its kept files, and those in its folder that it names or has
   * marked.
   */
  public List<String> onceDropped() {
    TableFolder folder = new TableFolder(table);
    Set<String> named = reachable().stream().map(TableFolder::fileName).collect(Collectors.toSet());
    return Stream.concat(
            Stream.of(TableFiles.DATA, Retracted.FOLDER, TableFolder.METADATA)
                .flatMap(folder::list)
                .map(FileInfo::location)
                .filter(file -> named.contains(TableFolder.fileName(file)) || folder.owns(file)),
            new KeptFiles(table).all())
        .toList();
  }

  /** Deletes one copy, unless it is where another table's could be. */
  public void deleteLandedCopy(String name) {
    String location = new KeptFiles(table).location(KeptFiles.Kind.LANDED, name);
    if (table.io().newInputFile(location).exists()) {
      table.io().deleteFile(location);
    }
  }

  void deleteLandedCopies(Instant cutoff) {
    KeptFiles kept = new KeptFiles(table);
    if (kept.isSettled()) {
      olderThan(kept.list(KeptFiles.Kind.LANDED), cutoff).forEach(table.io()::deleteFile);
    }
  }

  private static List<String> olderThan(Stream<FileInfo> files, Instant cutoff) {
    return files
        .filter(file -> file.createdAtMillis() < cutoff.toEpochMilli())
        .map(FileInfo::location)
        .toList();
  }

  private List<String> reachable() {
    List<String> files = new ArrayList<>(ReachableFileUtil.metadataFileLocations(table, false));
    files.addAll(ReachableFileUtil.manifestListLocations(table));
    files.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    table.snapshots().forEach(snapshot -> retracted(snapshot).forEach(files::add));
    Set<ManifestFile> manifests = new HashSet<>();
    table.snapshots().forEach(snapshot -> manifests.addAll(snapshot.allManifests(table.io())));
    for (ManifestFile manifest : manifests) {
      files.add(manifest.path());
      Manifests.forEachFile(table, manifest, file -> files.add(file.location()));
    }
    return files;
  }

  private Stream<String> retracted(Snapshot snapshot) {
    return Retracted.of(table, snapshot).stream().flatMap(List::stream).map(DataFile::location);
  }
}
