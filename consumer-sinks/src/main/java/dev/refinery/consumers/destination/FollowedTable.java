package dev.refinery.consumers.destination;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.RefineryException;
import java.util.List;
import java.util.Optional;

/** An Iceberg table that a destination follows, with its key. */
public record FollowedTable(TableName source, List<String> key) {

  public static FollowedTable of(Owner owner, DerivedTable table) {
    return new FollowedTable(
        TableName.ofConsumer(owner.project(), owner.consumer(), table.name()),
        List.copyOf(table.key()));
  }

  /** One that the project no longer has, and whose key is not known. */
  public static FollowedTable former(TableName source) {
    return new FollowedTable(source, List.of());
  }

  public String name() {
    return source.name();
  }

  /** Empty once the snapshot has expired and a later commit has changed the table. */
  private Optional<TableSnapshot> at(Lake lake, long snapshotId, long commit) {
    return TableSnapshot.inCommit(source, lake.load(source), snapshotId, commit);
  }

  public TableSnapshot at(Lake lake, Commit commit) {
    return at(lake, commit.snapshot(source), commit.id())
        .orElseThrow(
            () ->
                RefineryException.failed(
                    "its snapshot of %s has expired. Run the project again.".formatted(source)));
  }

  public String missing(Commit commit) {
    return "%s is missing, though commit %s has it".formatted(name(), commit.id());
  }

  /** Finds a line that says where a destination differs from a snapshot. */
  public interface Comparison<E extends Exception> {
    Optional<String> with(TableSnapshot snapshot) throws E;
  }

  /** Compares a destination with the snapshot that it says it reflects. */
  public <E extends Exception> Optional<String> difference(
      Lake lake, long snapshotId, long commit, Comparison<E> comparison) throws E {
    Optional<TableSnapshot> snapshot = at(lake, snapshotId, commit);
    return snapshot.isPresent()
        ? comparison.with(snapshot.get())
        : Optional.of(
            "%s reflects snapshot %s, which %s no longer has"
                .formatted(name(), snapshotId, source));
  }
}
