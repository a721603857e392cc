package dev.refinery.consumers.files;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import dev.refinery.consumers.destination.Destination;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableChanges;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.DestinationSpec.Files.Mode;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder of exports. A file never changes, and its table's manifest names it only once it is
 * whole.
 *
 * @param root an absolute path, or a location on S3
 * @param seriesMax how many files of changes a manifest lists before the table is exported whole
 */
public record FilesDestination(
    Owner owner, String root, DestinationSpec.Files wanted, int seriesMax, Clock clock)
    implements Destination {
  private static final int SERIES_MAX = 1000;

  /** A replaced file stays at least this long, and at least until the export after. */
  private static final Duration READER_GRACE = Duration.ofMinutes(5);

  private static final Pattern OUR_FILE =
      Pattern.compile("refinery-\\d+-[0-9a-f-]{36}\\.(csv|jsonl|parquet)");

  public static FilesDestination of(Owner owner, Project project, DestinationSpec.Files files) {
    String root =
        DestinationSpec.Files.isBucket(files.path())
            ? files.path()
            : project.folder().resolve(files.path()).toAbsolutePath().toString();
    return new FilesDestination(owner, root, files, SERIES_MAX, Clock.systemUTC());
  }

  /** Whether an export of changes has a column of this name itself. */
  public static boolean isChangeColumn(String name) {
    return Stream.of(Export.CHANGE, Export.COMMIT).anyMatch(name::equalsIgnoreCase);
  }

  @Override
  public void deliver(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered)
      throws IOException {
    for (FollowedTable table : tables) {
      ExportFolder folder = ExportFolder.of(lake, root, table.name());
      if (isDue(commit, table, folder, Manifest.read(folder, owner))) {
        folder.alone(
            () -> {
              Optional<Manifest> current = Manifest.read(folder, owner);
              if (isDue(commit, table, folder, current)) {
                export(table, folder, table.at(lake, commit), commit, current);
              }
            });
      }
    }
  }

  private boolean isDue(
      Commit commit, FollowedTable table, ExportFolder folder, Optional<Manifest> current)
      throws IOException {
    if (current.isEmpty()) {
      return true;
    }
    Manifest held = current.get();
    if (held.epoch().equals(commit.epoch()) && held.commitId() > commit.id()) {
      return false;
    }
    return held.snapshot() != commit.snapshot(table.source()) || !isUsable(held, table, folder);
  }

  private boolean isUsable(Manifest held, FollowedTable table, ExportFolder folder)
      throws IOException {
    return held.settings().equals(settings(table)) && held.missingFile(folder).isEmpty();
  }

  private Manifest.Settings settings(FollowedTable table) {
    return new Manifest.Settings(
        wanted.format(), wanted.mode(), wanted.escapeFormulas(), table.key());
  }

  /** The files that hold a table, and its number of rows. */
  private record Contents(List<String> files, long rows) {}

  private void export(
      FollowedTable table,
      ExportFolder folder,
      TableSnapshot snapshot,
      Commit commit,
      Optional<Manifest> current)
      throws IOException {
    Export export = new Export(snapshot, settings(table), folder);
    String file =
        "refinery-%s-%s.%s"
            .formatted(commit.id(), UUID.randomUUID(), Ascii.toLowerCase(wanted.format().name()));
    Contents contents = null;
    if (current.isPresent() && isUsable(current.get(), table, folder)) {
      contents = continued(current.get(), snapshot, export, file, commit.id());
    }
    if (contents == null) {
      long rows = export.write(file, commit.id(), snapshot::forEach).inserts();
      contents = new Contents(List.of(file), rows);
    }

    // What a crash left behind is treated like the files that this export replaces.
    Set<String> unlisted = ourFiles(folder);
    contents.files().forEach(unlisted::remove);
    Map<String, String> kept =
        inGrace(unlisted, current.map(Manifest::superseded).orElse(Map.of()));
    new Manifest(
            contents.files(),
            wanted.format(),
            wanted.mode(),
            owner.project(),
            owner.consumer(),
            commit.id(),
            commit.epoch(),
            Long.toString(commit.snapshot(snapshot.name())),
            contents.rows(),
            Manifest.describe(export.columns()),
            table.key(),
            wanted.escapeFormulas(),
            kept)
        .write(folder);
    for (String old : Sets.difference(unlisted, kept.keySet())) {
      folder.delete(old);
    }
  }

  /** Builds on the manifest's files; null where the table has to be exported whole. */
  private @Nullable Contents continued(
      Manifest held, TableSnapshot snapshot, Export export, String file, long commit)
      throws IOException {
    Optional<TableSnapshot> earlier = snapshot.earlier(held.snapshot());
    // Ids go back with a catalog that is restored from a backup.
    if (earlier.isEmpty() || commit <= held.commitId()) {
      return null;
    }
    Contents unchanged = new Contents(held.files(), held.rowCount());
    List<FileChange> changes = TableChanges.net(earlier.get(), snapshot);
    if (changes.isEmpty()) {
      return unchanged;
    } else if (wanted.mode() == Mode.SNAPSHOT || held.files().size() >= seriesMax) {
      return null;
    }
    Export.Written written = export.write(file, commit, new ChangedRows(snapshot, changes));
    if (written.inserts() + written.deletes() == 0) {
      export.folder().delete(file);
      return unchanged;
    }
    return new Contents(
        Stream.concat(held.files().stream(), Stream.of(file)).toList(),
        held.rowCount() + written.inserts() - written.deletes());
  }

  /** Those of the files that a reader may still be using, with the time that each was replaced. */
  private Map<String, String> inGrace(Set<String> files, Map<String, String> superseded) {
    Instant now = clock.instant();
    Map<String, String> kept = new TreeMap<>();
    for (String file : files) {
      String since = superseded.getOrDefault(file, now.toString());
      if (Instant.parse(since).plus(READER_GRACE).isAfter(now)) {
        kept.put(file, since);
      }
    }
    return kept;
  }

  private static Set<String> ourFiles(ExportFolder folder) throws IOException {
    return folder.files().stream()
        .filter(OUR_FILE.asMatchPredicate())
        .collect(Collectors.toCollection(HashSet::new));
  }

  @Override
  public List<String> differences(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered) {
    List<String> lines = new ArrayList<>();
    for (FollowedTable table : tables) {
      try {
        difference(lake, commit, table).ifPresent(lines::add);
      } catch (IOException | RuntimeException e) {
        lines.add(table.name() + " cannot be read: " + explain(e));
      }
    }
    return lines;
  }

  private Optional<String> difference(Lake lake, Commit commit, FollowedTable table)
      throws IOException {
    ExportFolder folder = ExportFolder.of(lake, root, table.name());
    Manifest held = Manifest.read(folder, owner).orElse(null);
    if (held == null) {
      return Optional.of(table.missing(commit));
    }
    Optional<String> missing = held.missingFile(folder);
    if (missing.isPresent()) {
      return Optional.of(
          "%s lacks the file %s".formatted(table.name(), folder.location(missing.get())));
    }
    return table.difference(
        lake,
        held.snapshot(),
        held.commitId(),
        snapshot -> new Export(snapshot, held.settings(), folder).difference(table, held.files()));
  }

  @Override
  public boolean drop(Lake lake, FollowedTable table) throws IOException {
    ExportFolder folder = ExportFolder.of(lake, root, table.name());
    try {
      if (Manifest.read(folder, owner).isEmpty()) {
        return false;
      }
    } catch (RefineryException anothers) {
      return false;
    }
    folder.alone(
        () -> {
          ourFiles(folder).forEach(folder::delete);
          folder.delete(Manifest.FILE);
        });
    folder.removeIfEmpty();
    return true;
  }

  @Override
  public String explainForeign(Exception failure) {
    return Throwables.getRootCause(failure).toString();
  }
}
