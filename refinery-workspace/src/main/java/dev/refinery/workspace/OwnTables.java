package dev.refinery.workspace;

import com.google.common.base.Suppliers;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableMark;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Tells the tables that one job has committed to from those of other programs and projects, which
 * may share its namespaces.
 */
final class OwnTables {
  private final Lake lake;
  private final TableName log;
  private final Supplier<Set<String>> epochs = Suppliers.memoize(this::readEpochs);

  OwnTables(Lake lake, TableName log) {
    this.lake = lake;
    this.log = log;
  }

  List<TableName> in(String namespace, Set<String> except) {
    return among(
        lake.list(namespace).stream().filter(table -> !except.contains(table.name())).toList());
  }

  List<TableName> among(List<TableName> names) {
    return names.stream()
        .filter(name -> lake.find(name).flatMap(Stamp::newest).filter(this::isOwn).isPresent())
        .toList();
  }

  /** An epoch of release 0.1.0 may lack its log's mark. */
  private boolean isOwn(Stamp stamp) {
    return lake.find(log)
        .filter(
            table ->
                TableMark.of(table).starts(stamp.epoch()) || epochs.get().contains(stamp.epoch()))
        .isPresent();
  }

  private Set<String> readEpochs() {
    Set<String> all = new HashSet<>();
    TableSnapshot.head(lake, log)
        .forEach(List.of("epoch"), row -> all.add(row.getString(0).toString()));
    return all;
  }
}
