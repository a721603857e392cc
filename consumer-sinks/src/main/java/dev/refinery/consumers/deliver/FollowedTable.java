package dev.refinery.consumers.deliver;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.RefineryException;
import java.util.List;
import java.util.Optional;

/** An Iceberg table that a destination follows, with its key. */
record FollowedTable(TableName source, List<String> key) {

  static FollowedTable of(Owner owner, DerivedTable table) {
    return new FollowedTable(
        TableName.ofConsumer(owner.project(), owner.consumer(), table.name()),
        List.copyOf(table.key()));
  }

  String name() {
    return source.name();
  }

  /** Empty once the snapshot has expired and a later commit has changed the table. */
  Optional<TableVersion> at(Lake lake, long snapshot, long commit) {
    return TableVersion.inCommit(source, lake.load(source), snapshot, commit);
  }

  TableVersion at(Lake lake, Commit commit) {
    return at(lake, commit.snapshot(source), commit.id())
        .orElseThrow(
            () ->
                RefineryException.failed(
                    "its snapshot of %s has expired. Run the project again.".formatted(source)));
  }

  String missing(Commit commit) {
    return "%s is missing, though commit %s has it".formatted(name(), commit.id());
  }

  String expired(long snapshot) {
    return "%s reflects snapshot %s, which %s no longer has".formatted(name(), snapshot, source);
  }
}
