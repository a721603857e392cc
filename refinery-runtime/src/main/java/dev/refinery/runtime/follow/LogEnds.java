package dev.refinery.runtime.follow;

import com.google.common.base.Suppliers;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.runtime.commit.Upstream;
import java.util.function.Supplier;

/** Phase 1's commits, as what a consumer lags behind. */
public record LogEnds(TableName log) implements Upstream {
  @Override
  public Ends open(Lake lake) {
    Supplier<CommitLog> commits = Suppliers.memoize(() -> CommitLog.ensure(lake, log));
    return committed -> commits.get().last().map(Commit::offsets).orElse(committed);
  }
}
