package dev.refinery.batch.source;

import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.job.trust.TrustDecision;
import dev.refinery.job.trust.TrustedRows;
import dev.refinery.model.Advice;
import dev.refinery.model.RefineryException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/**
 * A source in batch, whose stored rows are trusted as far as a job that starts over would trust
 * them.
 */
public final class TrustedSource implements SourceRows {
  private final TrustDecision decision;
  private final SourcePlan plan;
  private final Function<TrustedRows, BatchSource> batch;
  private final TrustedRows trusted;
  private final BatchSource source;

  /** {@code advice} hears of it when more than the new records must be read. */
  public TrustedSource(
      TrustDecision decision,
      SourcePlan plan,
      SchemaScan scan,
      Function<TrustedRows, BatchSource> batch,
      Consumer<Advice> advice) {
    this.decision = decision;
    this.plan = plan;
    this.batch = batch;
    trusted = decision.forSource(scan, false);
    Optional.ofNullable(trusted.advice()).ifPresent(advice);
    source = batch.apply(trusted);
  }

  @Override
  public DataStream<RowData> rows() {
    return source.rows();
  }

  @Override
  public DataStream<RowData> rejects() {
    return source.rejects();
  }

  /** Its tables can stand for fewer records than the source's, as when it is new. */
  @Override
  public DataStream<RowData> history() {
    HistoryPlan history = new HistoryPlan(plan);
    TrustedRows own = decision.forHistory(history, trusted);
    if (own.advice() != null) {
      throw RefineryException.failed(
          "%s has to be built again, but `retain` has let records expire from %s. See what `refinery run` says."
              .formatted(history.name(), trusted.raw().name()));
    }
    return batch.apply(own).history();
  }
}
