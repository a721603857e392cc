package dev.refinery.batch.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.refinery.batch.source.BatchSource;
import dev.refinery.batch.source.OffsetAudit;
import dev.refinery.batch.source.SourceRows;
import dev.refinery.job.kafka.Gap;
import dev.refinery.job.kafka.LostDeletes;
import dev.refinery.job.kafka.TopicRecords;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.trust.TrustDecision;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.OffsetSet;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Counts;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.rows.RowKey;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Accounts for each source's records, from Kafka through the raw table to their fates. */
final class Reconciliation {
  private final Workspace workspace;
  private final Lake lake;
  private final List<Entry> entries = new ArrayList<>();

  /** Each source would otherwise wait out the client's timeout again. */
  private @Nullable String kafkaFailure;

  Reconciliation(Workspace workspace, Lake lake) {
    this.lake = lake;
    this.workspace = workspace;
  }

  Entry add(SourcePlan source, Commit commit, Function<TableName, Optional<TableSnapshot>> stored) {
    Entry entry = new Entry(source, commit, stored);
    entries.add(entry);
    return entry;
  }

  /** A line for each source, by the accumulators of the job whose rows the entries counted. */
  List<Verdict> verdicts(Map<String, Object> accumulators, KafkaSession session) {
    return entries.stream().map(entry -> entry.verdict(accumulators, session)).toList();
  }

  private Optional<TopicRecords> readKafka(
      KafkaSession session,
      Source source,
      Offsets read,
      ExpiredRecords expired,
      List<String> problems) {
    if (kafkaFailure != null) {
      return Optional.empty();
    }
    try {
      LostDeletes lost = new LostDeletes(lake, workspace.project().name(), source, read);
      for (Gap gap : session.read(kafka -> lost.find(kafka, true))) {
        problems.add("a gap: " + gap.cause() + ", or go on with: refinery run --accept-gaps");
      }
      return Optional.of(session.read(kafka -> TopicRecords.of(kafka, source, read, expired)));
    } catch (KafkaException | PlanOutdated e) {
      Throwable cause =
          e.getCause() instanceof RefineryException told ? told : Throwables.getRootCause(e);
      kafkaFailure = "its topic could not be counted (" + cause.getMessage() + ")";
      return Optional.empty();
    }
  }

  private static String number(long count, String what) {
    return Counts.number(count) + " " + what;
  }

  /** One source. */
  final class Entry {
    private final SourcePlan plan;
    private final Commit commit;
    private final Function<TableName, Optional<TableSnapshot>> stored;
    private final String project = workspace.project().name();

    private Entry(
        SourcePlan plan, Commit commit, Function<TableName, Optional<TableSnapshot>> stored) {
      this.plan = plan;
      this.commit = commit;
      this.stored = stored;
    }

    /** What tells the rows of the source's table apart, for messages. */
    RowKey key() {
      return plan.source().keyed()
          ? plan.key()
          : RowKey.of(plan.columns(), List.of(PositionColumns.PARTITION, PositionColumns.OFFSET));
    }

    /** The source from its raw layer, with a tally of the records that give rows and rejects. */
    SourceRows counted(StreamExecutionEnvironment env) {
      TrustDecision decision =
          new TrustDecision(lake, project, plan, table(TableName.raw(project, plan.name())));
      BatchSource batch = new BatchSource(env, plan, decision.onlyExpired(stored));
      return new SourceRows() {
        @Override
        public DataStream<RowData> rows() {
          DataStream<RowData> rows = batch.rows();
          Tally.attach(tally("rows"), rows, plan.columns());
          return rows;
        }

        @Override
        public DataStream<RowData> history() {
          return batch.history();
        }

        @Override
        public DataStream<RowData> rejects() {
          DataStream<RowData> rejects = batch.rejects();
          int action = Rejects.COLUMNS.getFieldIndex("action");
          Tally.attach(
              tally("rejects"),
              rejects.filter(row -> row.getString(action).toString().equals("reject")),
              Rejects.COLUMNS);
          return rejects;
        }
      };
    }

    private TableSnapshot table(TableName name) {
      return stored.apply(name).orElseThrow(() -> new NoSuchTableException("%s is gone", name));
    }

    private String tally(String what) {
      return "positions of " + what + " of " + plan.name();
    }

    private Verdict verdict(Map<String, Object> accumulators, KafkaSession session) {
      Offsets read = commit.offsets().of(plan.name());
      OffsetAudit audit = new OffsetAudit(table(TableName.raw(project, plan.name())), read);
      OffsetSet raw = audit.archived();
      List<String> problems = new ArrayList<>(audit.problems());
      List<String> notes = new ArrayList<>();
      StringBuilder line = new StringBuilder(plan.name() + ": ");

      TopicRecords kafka =
          readKafka(session, plan.source(), read, audit.expired(), problems).orElse(null);
      if (kafka == null) {
        problems.add(requireNonNull(kafkaFailure));
      } else {
        line.append(Counts.of(kafka.count(), "record")).append(" in Kafka, ");
        OffsetSet lost = kafka.processed().minus(raw);
        if (lost.size() > 0) {
          problems.add("in Kafka but not in raw: " + lost);
        }
        note(kafka.unprocessed(), "not yet processed", notes);
        note(raw.minus(kafka.processed()).size(), "no longer in Kafka", notes);
      }
      note(audit.expired().records(), "expired from raw, whose rows are taken on trust", notes);
      line.append(number(raw.size(), "in raw"));

      // A source that waits, or whose table is out of date, has no rows from batch.
      OffsetSet batchRows = Tally.result(tally("rows"), accumulators).orElse(null);
      OffsetSet batchRejects = Tally.result(tally("rejects"), accumulators).orElse(null);
      if (commit.pauses(TableName.phaseOne(project, plan.name()))) {
        notes.add("their fates are not counted while it is paused");
      } else if (batchRows == null || batchRejects == null) {
        note(raw.size(), "waiting for a run that can apply them", notes);
      } else {
        Fates fates = fates(audit, batchRows.plus(batchRejects));
        problems.addAll(fates.problems(raw));
        line.append(": ")
            .append(number(fates.applied().size(), "applied, "))
            .append(number(fates.superseded().size(), "superseded, "))
            .append(number(fates.rejected().size(), "rejected"));
      }
      Stream.concat(notes.stream(), problems.stream())
          .forEach(text -> line.append("; ").append(text));
      return new Verdict(problems.isEmpty(), line.toString());
    }

    private Fates fates(OffsetAudit audit, OffsetSet shownInBatch) {
      OffsetSet rejected = audit.rejectedIn(table(TableName.rejects(project)));
      TableName tombstones = TableName.tombstones(project, plan.name());
      // A rejected change of a key still deletes the old one.
      OffsetSet deletes =
          commit.has(tombstones)
              ? audit.deletesIn(table(tombstones)).minus(rejected)
              : new OffsetSet();
      return new Fates(
          audit.rowsIn(table(TableName.phaseOne(project, plan.name()))).plus(deletes),
          audit.archived().minus(shownInBatch).minus(deletes),
          rejected);
    }

    private static void note(long count, String what, List<String> notes) {
      if (count > 0) {
        notes.add(number(count, what));
      }
    }
  }
}
