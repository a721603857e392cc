package dev.refinery.job.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.refinery.job.keyed.EventRules;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Rule;
import dev.refinery.rows.RowKey;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.record.ChangeTimes;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.sql.plan.CompiledRule;
import dev.refinery.sql.session.RowCheck;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Turns raw records into a source's rows, or into rejects. One per thread. */
public final class RecordProcessor {
  private final SourcePlan plan;
  private final RawSchemas schemas;
  private final RecordDecoder decoder;
  private final Supplier<RowKey> key;
  private final Supplier<RowEvents> events;
  private final Supplier<BareDeletes> bareDeletes;
  private final Consumer<RowData> rejects;
  private final Consumer<RefineryException> failures;
  private ChangeTimes times = ChangeTimes.UNKNOWN;
  private long rejectedRecords;

  /**
   * Rejects and warnings go to {@code rejects}, as rows of the audit table. A record that fails a
   * rule with {@code on_fail: fail} goes to {@code failures}, and has no row.
   */
  public RecordProcessor(
      SourcePlan plan,
      RawSchemas schemas,
      Consumer<RowData> rejects,
      Consumer<RefineryException> failures) {
    this.failures = failures;
    this.plan = plan;
    this.rejects = rejects;
    this.schemas = schemas;
    key = Suppliers.memoize(plan::key);
    events = Suppliers.memoize(() -> new RowEvents(plan));
    bareDeletes = Suppliers.memoize(() -> new BareDeletes(plan));
    decoder =
        new RecordDecoder(
            plan.source(),
            plan.dataColumns(),
            plan.traits(),
            RecordFormats.of(plan.source(), schemas));
    plan.conditions().forEach(RowCheck::open);
  }

  /** Of the rows that it gives. */
  public static RowType columns(SourcePlan plan) {
    return plan.hasEvents() ? RowEvents.columns(plan) : plan.columns();
  }

  /**
   * Gives the record's rows, of {@link #columns}: its own unless it is rejected, and a delete if it
   * changes a key. A row's kind says whether it is a delete.
   */
  public void refine(RowData raw, LandingHeaders landing, Consumer<RowData> rows) {
    schemas.select(raw);
    Decoded decoded = decoder.decode(RawRecords.key(raw), RawRecords.value(raw), landing);
    if (decoded instanceof Decoded.Rejected rejected) {
      note(raw, rejected.rule(), "reject", rejected.message());
      if (rejected.keys() != null && plan.hasEvents()) {
        applyChange(rejected.keys(), false, raw, rows);
      }
    } else if (landing.leftOut() != null) {
      note(raw, "left_out", "warn", landing.leftOut());
    } else if (decoded instanceof Decoded.Outgrown outgrown) {
      throw new PlanOutdated(
          PlanOutdated.Cause.RECORD_OUTGREW_PLAN, plan.name(), outgrown.reason());
    } else if (plan.waiting() == null) {
      apply(decoded, raw, rows);
    }
  }

  /** While it gives a record's rows: what it says of its change's times. */
  ChangeTimes times() {
    return times;
  }

  /** How many records it has rejected. */
  long rejected() {
    return rejectedRecords;
  }

  BitSet valuesWithoutColumn() {
    return decoder.valuesWithoutColumn();
  }

  private void apply(Decoded decoded, RowData raw, Consumer<RowData> rows) {
    if (decoded instanceof Decoded.Change change) {
      applyChange(change, true, raw, rows);
    } else if (decoded instanceof Decoded.Truncate truncate) {
      times = truncate.times();
      Object[] nulls = new Object[plan.dataColumns().getFieldCount()];
      rows.accept(RowEvents.toRow(RowEvent.Kind.TRUNCATE, tableRow(nulls, raw), List.of()));
    } else if (decoded instanceof Decoded.Row values) {
      applyRow(tableRow(values.values(), raw), values.unlessDelete(), List.of(), false, raw, rows);
    } else if (decoded instanceof Decoded.Tombstone delete) {
      rows.accept(asDelete(tableRow(delete.values(), raw)));
    }
  }

  private void applyChange(
      Decoded.Change change, boolean decoded, RowData raw, Consumer<RowData> rows) {
    times = change.times();
    GenericRowData after = change.after() == null ? null : tableRow(change.after().values(), raw);
    // The old key is gone from the database, whatever becomes of the new row.
    if (change.delete() != null) {
      GenericRowData old = tableRow(change.delete().values(), raw);
      if (after == null || !key.get().getKey(old).equals(key.get().getKey(after))) {
        rows.accept(asDelete(old));
      }
    }
    // Without order_by, a create wins anyway.
    boolean creates = change.creates() && plan.source().orderBy() != null;
    if (after != null && decoded) {
      applyRow(
          after,
          requireNonNull(change.after()).unlessDelete(),
          change.unavailable(),
          creates,
          raw,
          rows);
    } else if (after != null) {
      rows.accept(events.get().rejected(after, change.unavailable(), creates));
    }
  }

  private void applyRow(
      GenericRowData row,
      Decoded.@Nullable Rejected unlessDelete,
      List<String> unavailable,
      boolean creates,
      RowData raw,
      Consumer<RowData> rows) {
    if (plan.deleteWhen() != null && bareDeletes.get().includes(row, unavailable)) {
      rows.accept(asDelete(events.get().onlyKey(row)));
      return;
    }
    boolean passes = false;
    if (unlessDelete == null || (plan.source().deletesByMark() && plan.meetsDeleteWhen(row))) {
      passes = passes(row, raw, unavailable);
    } else {
      note(raw, unlessDelete.rule(), "reject", unlessDelete.message());
    }
    if (plan.hasEvents()) {
      rows.accept(
          passes
              ? RowEvents.toRow(
                  creates ? RowEvent.Kind.CREATE : RowEvent.Kind.ROW, row, unavailable)
              : events.get().rejected(row, unavailable, creates));
    } else if (passes) {
      if (!unavailable.isEmpty()) {
        note(raw, EventRules.UNAVAILABLE, "warn", EventRules.explain(unavailable));
      }
      rows.accept(row);
    }
  }

  private GenericRowData tableRow(Object[] values, RowData raw) {
    return plan.source().format().isDebezium()
        ? RowEvents.tableRow(values, raw, times.read())
        : RawRecords.withPosition(values, raw);
  }

  private RowData asDelete(GenericRowData key) {
    if (plan.hasEvents()) {
      return RowEvents.toRow(RowEvent.Kind.DELETE, key, List.of());
    }
    key.setRowKind(NewestPerKey.TOMBSTONE);
    return key;
  }

  /**
   * A rejected record has one reject, for the first rule that rejects it, and no warnings. A
   * condition on a value that is unavailable cannot be judged here.
   */
  private boolean passes(RowData row, RowData raw, List<String> unavailable) {
    Map<String, String> warnings = new LinkedHashMap<>(0);
    for (CompiledRule compiled : plan.rules()) {
      Rule rule = compiled.rule();
      String failure = compiled.check().readsAny(unavailable) ? null : compiled.failure(row);
      if (failure == null) {
        continue;
      }
      switch (rule.onFail()) {
        case WARN -> warnings.put(rule.name(), failure);
        case REJECT -> {
          note(raw, rule.name(), "reject", failure);
          return false;
        }
        case FAIL -> {
          failures.accept(stop(rule, failure, raw));
          return false;
        }
      }
    }
    try {
      if (plan.deleteWhen() != null
          && !plan.deleteWhen().readsAny(unavailable)
          && Boolean.TRUE.equals(plan.deleteWhen().test(row))) {
        row.setRowKind(NewestPerKey.DELETE);
      }
    } catch (RuntimeException e) {
      note(
          raw,
          "delete_when",
          "reject",
          "delete_when could not be worked out: " + CompiledRule.cause(e));
      return false;
    }
    warnings.forEach((rule, message) -> note(raw, rule, "warn", message));
    return true;
  }

  private RefineryException stop(Rule rule, String failure, RowData raw) {
    LandingHeaders landing = RawRecords.landing(raw);
    String record =
        landing.file() != null
            ? landing.file() + ", row " + landing.row()
            : "partition " + RawRecords.partition(raw) + ", offset " + RawRecords.offset(raw);
    return RefineryException.failed(
            "%s: a record of %s (%s) fails the rule %s: %s. Change the rule, set its on_fail to reject, or correct its file under `redelivery: replace`."
                .formatted(rule.check().place(), plan.name(), record, rule.name(), failure))
        .quotingRows(
            "%s: a record of %s (%s) fails the rule %s."
                .formatted(rule.check().place(), plan.name(), record, rule.name()));
  }

  private void note(RowData raw, String rule, String action, String message) {
    if (action.equals("reject")) {
      rejectedRecords++;
    }
    Object[] values =
        Stream.of(plan.name(), rule, action, message).map(StringData::fromString).toArray();
    rejects.accept(RawRecords.withPosition(values, raw));
  }
}
