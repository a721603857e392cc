package dev.refinery.cli.check;

import com.google.common.base.Suppliers;
import dev.refinery.ingest.files.NewFiles;
import dev.refinery.job.raw.FileCopies;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.lake.Commit;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.model.Source;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import java.util.function.Supplier;

/** Tells from a source's raw layer which of its files have landed. */
final class RawArchive implements NewFiles.Archive {
  private final Lake lake;
  private final String project;
  private final Source source;
  private final Supplier<Set<String>> names;
  private final Instant lastCommit;

  RawArchive(Lake lake, String project, Source source) {
    this.lake = lake;
    this.project = project;
    this.source = source;
    names = Suppliers.memoize(() -> RawLayer.fileNames(lake, project, source));
    lastCommit =
        CommitLog.last(lake, TableName.commits(project))
            .filter(commit -> commit.has(TableName.raw(project, source.name())))
            .map(Commit::committedAt)
            .orElse(Instant.MIN);
  }

  @Override
  public boolean hasRecordsOf(String name) {
    return names.get().contains(name);
  }

  @Override
  public boolean hasCopy(String sha256, Path file) {
    return FileCopies.has(lake, project, source, sha256, file);
  }

  @Override
  public boolean expires() {
    return lake.find(TableName.raw(project, source.name()))
        .filter(raw -> !ExpiredRecords.of(raw).isEmpty())
        .isPresent();
  }

  @Override
  public boolean hasRunSince(Instant time) {
    return lastCommit.isAfter(time);
  }
}
