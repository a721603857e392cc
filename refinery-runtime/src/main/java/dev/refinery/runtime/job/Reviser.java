package dev.refinery.runtime.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.Revision;
import dev.refinery.lake.write.TargetTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;

/** Finds the parts of a job that need not start over with the rest. */
public final class Reviser {
  private final Lake lake;
  private final JobPlan plan;
  private final Set<String> forced;
  private final Predicate<String> mayWiden;
  private final Map<TableName, Table> stored;

  private Reviser(Lake lake, JobPlan plan, Set<String> forced, Predicate<String> mayWiden) {
    this.lake = lake;
    this.plan = plan;
    this.forced = forced;
    this.mayWiden = mayWiden;
    stored =
        Maps.toMap(plan.commits().targets().stream().map(TargetTable::name).toList(), lake::load);
  }

  /**
   * The plan, which starts over, as a revision of its job's last epoch if anything can be kept.
   *
   * @param forced the parts that must start over, whatever has changed
   * @param mayWiden whether a part's state serves for the other columns that its tables now have
   */
  public static JobPlan revise(
      Lake lake, JobPlan plan, Set<String> forced, Predicate<String> mayWiden) {
    return plan.resume() instanceof Resume.StartOver over
        ? new Reviser(lake, plan, forced, mayWiden).revise(over).orElse(plan)
        : plan;
  }

  private Optional<JobPlan> revise(Resume.StartOver over) {
    CommitLog log = CommitLog.ensure(lake, plan.commits().log());
    Commit last = log.last().orElse(null);
    if (last == null) {
      return Optional.empty();
    }
    Generations before =
        Generations.stored(lake.load(plan.commits().log()), last.epoch()).orElse(null);
    long newest = plan.checkpoints().newest(last.epoch());
    // Only the old plan could finish a torn commit.
    if (before == null
        || !before.job().equals(plan.generations().job())
        || newest < last.checkpoint()
        || stored.values().stream()
            .flatMap(table -> Stamp.newest(table).stream())
            .anyMatch(stamp -> stamp.commit() > last.id())) {
      return Optional.empty();
    }
    // The newest checkpoint then lacks the state of the parts that that revision began again.
    Optional<Opening> unfinished = plan.checkpoints().unfinished(last.epoch());
    Set<String> kept = kept(before, last, unfinished);
    Set<TableName> tables =
        plan.parts().stream()
            .filter(part -> kept.contains(part.name()))
            .flatMap(part -> part.tables().stream())
            .filter(stored::containsKey)
            .collect(Collectors.toSet());
    // The rejects of the parts that go on are only in their table.
    if (Set.of(Part.REJECTS, Part.ORPHANS, Part.DATE).containsAll(kept)
        || plan.parts().stream()
            .anyMatch(
                part ->
                    part.name().equals(Part.REJECTS)
                        && part.tables().stream().anyMatch(last::has)
                        && !areAsLeft(part, last))) {
      return Optional.empty();
    }
    String epoch = Epochs.revisionOf(last.epoch());
    Revision revision =
        new Revision(
            unfinished.map(Opening::epoch).orElse(last.epoch()),
            log.lastBatch().orElseThrow(),
            tables,
            tables.stream().filter(this::isReshaped).collect(Collectors.toSet()),
            kept.contains(Part.DATE));
    return Optional.of(
        plan.revised(
            new Resume.Revise(epoch, plan.checkpoints().of(last.epoch(), newest), last, kept, over),
            plan.generations().in(epoch, before, kept),
            revision));
  }

  private Set<String> kept(Generations before, Commit last, Optional<Opening> unfinished) {
    Set<String> kept = new HashSet<>();
    for (Part part : plan.parts()) {
      Generations.Generation then = before.parts().get(part.name());
      Generations.Generation now = plan.generations().of(part.name());
      if (then != null
          && !forced.contains(part.name())
          && then.definition().equals(now.definition())
          && areAsLeft(part, last)
          && (then.columns().equals(now.columns()) || mayWiden.test(part.name()))) {
        kept.add(part.name());
      }
    }
    unfinished.ifPresent(opening -> kept.retainAll(opening.kept()));
    for (int size = -1; size != kept.size(); ) {
      size = kept.size();
      plan.parts().stream()
          .filter(part -> !kept.containsAll(part.needs()))
          .forEach(part -> kept.remove(part.name()));
    }
    return kept;
  }

  /** Whether its tables hold what its state says. A paused one's state is ahead of it. */
  private boolean areAsLeft(Part part, Commit last) {
    List<TargetTable> targets =
        plan.commits().targets().stream().filter(it -> part.tables().contains(it.name())).toList();
    return targets.stream()
        .allMatch(
            target ->
                last.has(target.name())
                    && !last.pauses(target.name())
                    && Resume.isOfLine(tableOf(target.name()), last)
                    && target.fits(tableOf(target.name())));
  }

  private boolean isReshaped(TableName name) {
    TargetTable target = plan.target(name);
    Table table = tableOf(name);
    return target.kind() != TargetTable.Kind.ARCHIVE
        && !(table.schema().sameSchema(target.table().schema()) && target.layout().hasSet(table));
  }

  private Table tableOf(TableName name) {
    return requireNonNull(stored.get(name));
  }
}
