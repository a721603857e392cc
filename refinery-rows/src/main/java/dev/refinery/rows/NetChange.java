package dev.refinery.rows;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** By how many copies a row's number changes; never by none. */
public record NetChange(Packed row, Packed identity, long count) {
  /** Nets changes. Rows that go come first, so that a key does not seem to have two. */
  public static List<NetChange> of(List<Change> changes, RowFormat format) {
    if (changes.size() == 1) {
      return List.of(of(changes.get(0), format));
    }
    Map<Packed, NetChange> sums = Maps.newLinkedHashMapWithExpectedSize(changes.size());
    for (Change change : changes) {
      NetChange one = of(change, format);
      sums.merge(one.identity, one, NetChange::plus);
    }
    List<NetChange> net = new ArrayList<>(sums.values());
    net.sort(Comparator.comparing(change -> change.count > 0));
    return net;
  }

  private static NetChange of(Change change, RowFormat format) {
    return new NetChange(change.row(), format.identity(change.row()), change.sign());
  }

  private @Nullable NetChange plus(NetChange later) {
    long sum = count + later.count;
    return sum == 0 ? null : new NetChange(later.row, identity, sum);
  }
}
