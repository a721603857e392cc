package dev.refinery.consumers.deliver;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Striped;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder of CSV snapshots, in which each table's manifest names its current files. */
record FilesOutlet(Owner owner, String path, boolean escapeFormulas, Clock clock)
    implements Outlet {
  /** A replaced file stays at least this long, and at least until the export after. */
  static final Duration READER_GRACE = Duration.ofMinutes(5);

  private static final Pattern OUR_FILE = Pattern.compile("refinery-\\d+-[0-9a-f-]{36}\\.csv");
  private static final String LOCK_FILE = ".refinery-lock";

  /** A file lock excludes other processes, but not other threads. */
  private static final Striped<Lock> THREAD_LOCKS = Striped.lazyWeakLock(1024);

  @Override
  public void deliver(Lake lake, Commit commit, List<FollowedTable> tables) throws IOException {
    for (FollowedTable table : tables) {
      if (isDue(commit, table, Manifest.read(folder(table), owner))) {
        exportAlone(lake, commit, table);
      }
    }
  }

  private boolean isDue(Commit commit, FollowedTable table, Optional<Manifest> current) {
    if (current.isEmpty()) {
      return true;
    }
    Manifest held = current.get();
    if (held.epoch().equals(commit.epoch()) && held.commitId() > commit.id()) {
      return false;
    }
    return held.snapshot() != commit.snapshot(table.source())
        || held.escapeFormulas() != escapeFormulas
        || held.missingFile(folder(table)).isPresent();
  }

  private void exportAlone(Lake lake, Commit commit, FollowedTable table) throws IOException {
    Path folder = Files.createDirectories(folder(table)).toRealPath();
    Lock threads = THREAD_LOCKS.get(folder);
    threads.lock();
    try (FileChannel processes =
        FileChannel.open(
            folder.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      processes.lock();
      Optional<Manifest> current = Manifest.read(folder, owner);
      if (isDue(commit, table, current)) {
        export(
            table.at(lake, commit),
            commit,
            folder,
            current.map(Manifest::superseded).orElse(Map.of()));
      }
    } finally {
      threads.unlock();
    }
  }

  private void export(
      TableVersion version, Commit commit, Path folder, Map<String, String> superseded)
      throws IOException {
    List<String> earlier = ourFiles(folder);
    String file = "refinery-%s-%s.csv".formatted(commit.id(), UUID.randomUUID());
    long rows;
    try {
      rows = new CsvSnapshot(version, escapeFormulas).write(folder.resolve(file));
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(folder.resolve(file));
      throw e;
    }
    // What a crash left behind is treated like the file that this export replaces.
    Instant now = clock.instant();
    Map<String, String> kept = new TreeMap<>();
    for (String old : earlier) {
      String since = superseded.getOrDefault(old, now.toString());
      if (Instant.parse(since).plus(READER_GRACE).isAfter(now)) {
        kept.put(old, since);
      }
    }
    List<Manifest.Column> columns =
        version.columns().getFields().stream()
            .map(field -> new Manifest.Column(field.getName(), field.getType().asSummaryString()))
            .toList();
    new Manifest(
            List.of(file),
            owner.project(),
            owner.consumer(),
            commit.id(),
            commit.epoch(),
            Long.toString(commit.snapshot(version.name())),
            rows,
            columns,
            escapeFormulas,
            kept)
        .write(folder);
    for (String old : earlier) {
      if (!kept.containsKey(old)) {
        Files.deleteIfExists(folder.resolve(old));
      }
    }
  }

  private static List<String> ourFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(OUR_FILE.asMatchPredicate())
          .toList();
    }
  }

  @Override
  public List<String> differences(Lake lake, Commit commit, List<FollowedTable> tables) {
    List<String> lines = new ArrayList<>();
    for (FollowedTable table : tables) {
      try {
        difference(lake, commit, table).ifPresent(lines::add);
      } catch (IOException | UncheckedIOException | RefineryException e) {
        lines.add(table.name() + " cannot be read: " + explain(e));
      }
    }
    return lines;
  }

  private Optional<String> difference(Lake lake, Commit commit, FollowedTable table)
      throws IOException {
    Path folder = folder(table);
    Manifest held = Manifest.read(folder, owner).orElse(null);
    if (held == null) {
      return Optional.of(table.missing(commit));
    }
    Optional<String> missing = held.missingFile(folder);
    if (missing.isPresent()) {
      return Optional.of(
          "%s lacks the file %s".formatted(table.name(), folder.resolve(missing.get())));
    }
    Optional<TableVersion> version = table.at(lake, held.snapshot());
    if (version.isEmpty()) {
      return Optional.of(table.expired(held.snapshot()));
    }
    return new CsvSnapshot(version.get(), held.escapeFormulas())
        .difference(table, held.files().stream().map(folder::resolve).toList());
  }

  @Override
  public String explain(Exception failure) {
    return failure instanceof RefineryException
        ? requireNonNull(failure.getMessage())
        : Throwables.getRootCause(failure).toString();
  }

  private Path folder(FollowedTable table) {
    return Path.of(path, table.name());
  }
}
