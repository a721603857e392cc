package dev.refinery.lake.write;

import dev.refinery.lake.files.CompactionPolicy;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides at each barrier what becomes of one subtask's files. Large work holds up no commit. */
public final class Compactor implements AutoCloseable {
  /** Work this small is done at once, and needs no commit of its own. */
  private static final long QUICK_ROWS = 20_000;

  private static final long BACKGROUND_ROWS_MAX = 1_000_000;

  /** Where a job is in its life. */
  public enum Stage {
    /** Files that are tidied now would soon need it again. */
    CATCHING_UP,
    FOLLOWING,
    /** The job ends with this commit, and leaves its tables tidy. */
    ENDING
  }

  private record Running(
      Compaction compaction, Instant since, CompletableFuture<List<IndexedFile>> copies) {}

  private final TargetTable target;
  private final IndexedFiles files;
  private @Nullable Running running;

  /** The stage in which the files were last found to need nothing, unless they changed since. */
  private @Nullable Stage tidyFor;

  public Compactor(TargetTable target, IndexedFiles files) {
    this.target = target;
    this.files = files;
  }

  public void filesChanged() {
    tidyFor = null;
  }

  /** Reports the compactions that are done, and starts the next. */
  public void step(long checkpoint, Stage stage, Consumer<WriterReport> reports) {
    if (running != null && (stage == Stage.ENDING || running.copies.isDone())) {
      reports.accept(adopt(checkpoint, running.compaction, running.copies.join()));
      running = null;
      filesChanged();
    }
    if (running == null && stage != tidyFor) {
      tidyFor = stage;
      start(checkpoint, stage, reports);
    }
    if (running != null) {
      reports.accept(new WriterReport.Compacting(running.since));
    }
  }

  private void start(long checkpoint, Stage stage, Consumer<WriterReport> reports) {
    CompactionPolicy policy =
        switch (stage) {
          case CATCHING_UP -> CompactionPolicy.LENIENT;
          case FOLLOWING -> CompactionPolicy.STEADY;
          case ENDING -> CompactionPolicy.TIDY;
        };
    long budget = stage == Stage.ENDING ? Long.MAX_VALUE : BACKGROUND_ROWS_MAX;
    List<List<IndexedFile>> groups = policy.choose(files.files(), target.table().spec(), budget);
    if (groups.isEmpty()) {
      return;
    }
    Compaction compaction = new Compaction(target, groups);
    if (stage == Stage.ENDING || compaction.rowsToRead() <= QUICK_ROWS) {
      reports.accept(adopt(checkpoint, compaction, compaction.run()));
    } else {
      running =
          new Running(
              compaction,
              Instant.now(),
              CompletableFuture.supplyAsync(
                  compaction::run, work -> new Thread(work, "Compact " + target.name()).start()));
    }
  }

  private WriterReport adopt(long checkpoint, Compaction compaction, List<IndexedFile> copies) {
    FileEdit edit = files.replace(compaction.read(), copies);
    return new WriterReport.Compacted(target.name(), checkpoint, edit.added(), edit.removed());
  }

  @Override
  public void close() {
    if (running != null) {
      running.compaction.abandon();
      running.copies.exceptionally(failure -> List.of()).join();
      running.compaction.discard();
    }
  }
}
