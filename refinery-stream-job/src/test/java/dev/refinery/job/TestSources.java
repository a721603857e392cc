package dev.refinery.job;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.model.Place;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.Traits;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Plans of sources, without a project file or records. */
public final class TestSources {
  private TestSources() {}

  /** A source "s" with three partitions and the key id. */
  public static SourcePlan keyedById(
      Source.Format format, @Nullable String orderBy, boolean history, RowType columns) {
    return new SourcePlan(
        new Source(
            "s",
            new Place("refinery.yaml", 1),
            "s",
            3,
            format,
            null,
            null,
            List.of("id"),
            orderBy,
            null,
            history,
            List.of(),
            true,
            List.of(),
            List.of(),
            1,
            List.of(),
            Source.Retention.DEFAULT),
        columns,
        Traits.NONE,
        null,
        List.of(),
        null);
  }
}
