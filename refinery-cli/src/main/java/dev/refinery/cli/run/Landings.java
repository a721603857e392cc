package dev.refinery.cli.run;

import com.google.common.base.Stopwatch;
import dev.refinery.cli.Terminal;
import dev.refinery.ingest.FileLander;
import dev.refinery.job.RawLayer;
import dev.refinery.job.RecordedColumns;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Lake;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Lands the sources' new files, and remembers which ones it had to refuse. */
final class Landings implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Project project;
  private final Lake lake;
  private final Terminal terminal;
  private final boolean follow;
  private final List<Source> sources;
  private final FileLander lander;
  private final Map<String, String> refusals = new LinkedHashMap<>();
  private final Stopwatch sinceLast = Stopwatch.createStarted();

  Landings(Project project, Lake lake, KafkaAccess kafka, Terminal terminal, boolean follow) {
    this.project = project;
    this.lake = lake;
    this.terminal = terminal;
    this.follow = follow;
    sources = project.sources().stream().filter(source -> source.files() != null).toList();
    lander = new FileLander(project, kafka.properties());
    if (follow) {
      lander.waitForQuietFiles(INTERVAL);
    }
    if (!sources.isEmpty()) {
      lander.recover();
    }
  }

  void landNew() {
    sources.forEach(this::land);
    sinceLast.reset().start();
  }

  void landNewNowAndThen() {
    if (sinceLast.elapsed().compareTo(INTERVAL) >= 0) {
      landNew();
    }
  }

  Collection<String> refusals() {
    return refusals.values();
  }

  private void land(Source source) {
    AtomicLong landed = new AtomicLong();
    FileLander.Result result =
        lander.land(
            source,
            RecordedColumns.of(lake, project.name(), source).columns(),
            (name, sha256, file) -> RawLayer.keepFile(lake, project.name(), source, sha256, file),
            records ->
                terminal.progress(
                    String.format(
                        Locale.ROOT,
                        "Landing %s: %,d records",
                        source.name(),
                        landed.addAndGet(records))));
    if (result.files() > 0) {
      terminal.say(
          String.format(
              Locale.ROOT,
              "Landed %s: %,d records from %,d %s",
              source.name(),
              result.records(),
              result.files(),
              result.files() == 1 ? "file" : "files"));
    }
    String earlier = refusals.remove(source.name());
    result.refusal().ifPresent(refusal -> refusals.put(source.name(), refusal));
    if (follow) {
      result
          .refusal()
          .filter(refusal -> !refusal.equals(earlier))
          .ifPresent(refusal -> terminal.say("error: " + refusal));
    }
  }

  @Override
  public void close() {
    lander.close();
  }
}
