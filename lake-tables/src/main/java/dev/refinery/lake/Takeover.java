package dev.refinery.lake;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Gives a table another owner, in such a way that a commit which the former one has begun fails.
 *
 * <p>A metastore swaps a table's whole metadata, so there the property is enough. A REST catalog
 * takes a snapshot if only its branch has not moved, whatever has happened to the properties. So
 * the branch moves too, by a snapshot that changes no row.
 */
public final class Takeover {
  private Takeover() {}

  public static void claim(Table table, String property, String owner) {
    Transaction takeover = table.newTransaction();
    takeover.updateProperties().set(property, owner).commit();
    if (isServedByRest(table)) {
      if (takeover.table().currentSnapshot() == null) {
        takeover.newFastAppend().commit();
      } else {
        // Unlike an append, this counts as no outside change.
        takeover.rewriteManifests().scanManifestsWith(Lake.SAME_THREAD).commit();
      }
    }
    takeover.commitTransaction();
  }

  private static boolean isServedByRest(Table table) {
    return ((HasTableOperations) table).operations() instanceof CertainCommits commits
        && commits.catalog().getClass().getPackage().equals(RESTCatalog.class.getPackage());
  }
}
