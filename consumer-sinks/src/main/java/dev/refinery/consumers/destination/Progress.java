package dev.refinery.consumers.destination;

import dev.refinery.lake.Commit;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableChanges;
import dev.refinery.lake.read.TableSnapshot;
import java.util.List;
import java.util.Optional;

/** The version of a table that a topic or Redis holds. It is stored there, as JSON. */
public record Progress(String epoch, long commit, long snapshot, List<String> key) {

  public static Progress of(Commit commit, FollowedTable table) {
    return new Progress(commit.epoch(), commit.id(), commit.snapshot(table.source()), table.key());
  }

  public boolean isPast(Progress other) {
    return epoch.equals(other.epoch) && commit > other.commit;
  }

  /** What leads from here to {@code next}; empty where the store must be compared instead. */
  public Optional<List<FileChange>> changesTo(Progress next, TableSnapshot version) {
    if (!epoch.equals(next.epoch) || !key.equals(next.key)) {
      return Optional.empty();
    }
    if (snapshot == next.snapshot) {
      return Optional.of(List.of());
    }
    return version.earlier(snapshot).map(earlier -> TableChanges.net(earlier, version));
  }
}
