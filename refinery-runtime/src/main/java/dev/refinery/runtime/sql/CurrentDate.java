package dev.refinery.runtime.sql;

import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.Codec;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Step;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The one row of CURRENT_DATE, which follows the clock at barriers, and tells the committer. */
final class CurrentDate extends Step {
  private static final long serialVersionUID = 1L;
  private static final Codec<LocalDate> DATE = new JavaSerialized<>(LocalDate.class);

  private final InstantSource clock;
  private transient @Nullable LocalDate shown;

  CurrentDate(InstantSource clock) {
    this.clock = clock;
  }

  @Override
  protected void open() {
    shown = context.store().get(DATE);
  }

  /** A row that comes before the other inputs is seldom joined twice. */
  @Override
  protected void tick() {
    if (shown == null) {
      follow();
    }
  }

  @Override
  protected void barrier(Barrier barrier) {
    follow();
  }

  private void follow() {
    LocalDate today = LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC);
    if (context.isFirstSubtask() && (shown == null || today.isAfter(shown))) {
      if (shown != null) {
        context.emit(GenericRowData.ofKind(RowKind.DELETE, (int) shown.toEpochDay()));
      }
      context.emit(GenericRowData.of((int) today.toEpochDay()));
      shown = today;
      context.store().set(today, DATE);
      context.report(new WriterReport.Dated(today));
    }
  }
}
