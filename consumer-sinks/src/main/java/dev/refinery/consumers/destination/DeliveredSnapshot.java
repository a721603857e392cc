package dev.refinery.consumers.destination;

import dev.refinery.lake.Commit;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableChanges;
import dev.refinery.lake.read.TableSnapshot;
import java.util.List;
import java.util.Optional;

/** The snapshot of a table that a topic or Redis holds. It is stored there, as JSON. */
public record DeliveredSnapshot(String epoch, long commit, long snapshot, List<String> key) {

  public static DeliveredSnapshot of(Commit commit, FollowedTable table) {
    return new DeliveredSnapshot(
        commit.epoch(), commit.id(), commit.snapshot(table.source()), table.key());
  }

  public boolean isPast(DeliveredSnapshot other) {
    return epoch.equals(other.epoch) && commit > other.commit;
  }

  /** What leads from here to {@code next}; empty where the store must be compared instead. */
  public Optional<List<FileChange>> changesTo(DeliveredSnapshot next, TableSnapshot target) {
    if (!key.equals(next.key)) {
      return Optional.empty();
    }
    if (snapshot == next.snapshot) {
      return Optional.of(List.of());
    }
    return target.earlier(snapshot).map(earlier -> TableChanges.net(earlier, target));
  }
}
