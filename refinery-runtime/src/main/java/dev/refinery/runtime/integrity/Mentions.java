package dev.refinery.runtime.integrity;

import dev.refinery.runtime.flow.RowFunction;
import dev.refinery.sql.plan.Link;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A row for each key that a child's row refers to and, with no child, for each that a parent has.
 */
final class Mentions {
  static final RowType COLUMNS = Integrity.texts(Integrity.ORPHAN_KEY);

  private Mentions() {}

  private record Referral(String parent, KeyText key) implements Serializable {}

  /** A row that names one key twice, as its buyer and its payer, mentions it once. */
  static RowFunction byChild(RowType columns, List<Link> links) {
    return of(
        links.get(0).child(),
        links.stream()
            .map(link -> new Referral(link.parent(), new KeyText(link.columns(), columns)))
            .toList());
  }

  static RowFunction byParent(String parent, KeyText key) {
    return of(null, List.of(new Referral(parent, key)));
  }

  private static RowFunction of(@Nullable String child, List<Referral> referrals) {
    return (row, out) -> {
      List<RowData> mentions = new ArrayList<>(referrals.size());
      for (Referral referral : referrals) {
        RowData mention =
            GenericRowData.ofKind(
                row.getRowKind(),
                StringData.fromString(child),
                StringData.fromString(referral.parent()),
                referral.key().of(row));
        if (!mention.isNullAt(2) && !mentions.contains(mention)) {
          mentions.add(mention);
        }
      }
      mentions.forEach(out::emit);
    };
  }
}
