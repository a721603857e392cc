package dev.refinery.ingest.landing;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.DiskFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds the files that have landed under another name. */
final class RenamedFiles {
  private static final int TELLING_ROWS = 10;

  /** The contents that have left their names in one folder. */
  private static final class Left {
    final ListMultimap<String, String> namesByContent = LinkedListMultimap.create();
    final SortedSet<Long> sizes = new TreeSet<>();
  }

  private final Path home;
  private final Map<String, LedgerEntry> entries;
  private final Archive archive;
  private final SeenFiles seen;
  private final Map<Path, Left> byFolder = new LinkedHashMap<>();
  private final Map<String, String> oldNames = new LinkedHashMap<>();

  RenamedFiles(Path home, Map<String, LedgerEntry> entries, Archive archive, SeenFiles seen) {
    this.home = home;
    this.entries = entries;
    this.archive = archive;
    this.seen = seen;
  }

  /**
   * The old name of each file that was renamed.
   *
   * @param unsettled the files that are new or have changed
   * @param justGone the names whose files were there at the last landing
   * @param byContent if not, a file is only followed when it is zipped or unzipped
   */
  Map<String, String> find(List<FoundFile> unsettled, List<String> justGone, boolean byContent) {
    if (byContent && justGone.size() + unsettled.size() > 1) {
      findByContent(unsettled, justGone);
    } else if (!byContent) {
      unsettled.forEach(this::findByName);
    }
    return oldNames;
  }

  private void findByName(FoundFile file) {
    String name = file.name();
    String other =
        new DiskFile(file.path()).isZipped()
            ? name.substring(0, name.lastIndexOf('.'))
            : name + ".gz";
    if (!hasRecords(name) && hasRecords(other) && Files.notExists(home.resolve(other))) {
      oldNames.put(name, other);
    }
  }

  private boolean hasRecords(String name) {
    LedgerEntry entry = entries.get(name);
    return entry != null && !entry.isEmpty();
  }

  private void findByContent(List<FoundFile> unsettled, List<String> justGone) {
    justGone.forEach(name -> ifReadable(() -> leave(name)));
    List<FoundFile> arrived = new ArrayList<>();
    for (FoundFile file : unsettled) {
      ifReadable(
          () -> {
            LedgerEntry entry = entries.get(file.name());
            if (entry == null || entry.isEmpty()) {
              arrived.add(file);
            } else if ((!entry.isInDoubt() || entry.size() >= 0)
                && FilePrefix.of(file, entry, archive).isEmpty()) {
              // As in a rotation of logs, where each name passes to the next file.
              leave(file.name());
              arrived.add(file);
            }
          });
    }
    arrived.forEach(file -> ifReadable(() -> takeSame(file)));
    arrived.forEach(file -> ifReadable(() -> takeGrown(file)));
  }

  private void leave(String name) throws IOException {
    LedgerEntry entry = entries.get(name);
    if (entry != null && entry.records() > 0 && !entry.gone()) {
      Path file = home.resolve(name).normalize();
      Left left = byFolder.computeIfAbsent(file.getParent(), folder -> new Left());
      left.namesByContent.put(entry.content(), name);
      long size = FilePrefix.sizeOf(entry, file, archive);
      if (size > 0) {
        left.sizes.add(size);
      }
    }
  }

  private void takeSame(FoundFile file) throws IOException {
    Left left = byFolder.get(file.path().getParent());
    if (left != null) {
      take(file, left.namesByContent.get(seen.content(file).sha256()));
    }
  }

  /** A log goes on growing until it is renamed. */
  private void takeGrown(FoundFile file) throws IOException {
    Left left = byFolder.get(file.path().getParent());
    if (left == null || left.namesByContent.isEmpty()) {
      return;
    }
    for (FilePrefix prefix : Lists.reverse(FilePrefix.of(file, left.sizes))) {
      List<String> names = left.namesByContent.get(prefix.sha256());
      if (!names.isEmpty() && tellsFile(prefix, names.get(0))) {
        take(file, names);
      }
    }
  }

  /** Two files can begin with the same few rows. In a rotation, one whole row will do. */
  private boolean tellsFile(FilePrefix prefix, String oldName) {
    long rows = requireNonNull(entries.get(oldName)).records() - (prefix.cutsLine() ? 1 : 0);
    return rows >= (Files.exists(home.resolve(oldName)) ? 1 : TELLING_ROWS);
  }

  private void take(FoundFile file, List<String> names) {
    if (!names.isEmpty() && !oldNames.containsKey(file.name()) && !names.contains(file.name())) {
      oldNames.put(file.name(), names.remove(0));
    }
  }

  private interface Reading {
    void run() throws IOException;
  }

  private static void ifReadable(Reading reading) {
    try {
      reading.run();
    } catch (IOException e) {
      // The file is refused when its turn comes.
    }
  }
}
