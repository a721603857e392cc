package dev.refinery.supervisor.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.refinery.ingest.files.MissedFiles;
import dev.refinery.ingest.landing.FileLander;
import dev.refinery.ingest.landing.LandingReport;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Lake;
import dev.refinery.model.Counts;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.workspace.FileArchive;
import dev.refinery.workspace.RunListener;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lands the sources' new files, and remembers which ones it had to refuse. */
public final class Landings implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Project project;
  private final Lake lake;
  private final RunListener listener;
  private final boolean follow;
  private final List<Source> sources;
  private final KafkaAccess kafka;
  private @Nullable FileLander lander;
  private boolean pathsChecked;
  private final Map<String, String> refusals = new LinkedHashMap<>();
  private final Stopwatch sinceLast = Stopwatch.createStarted();

  public Landings(
      Project project, Lake lake, KafkaAccess kafka, RunListener listener, boolean follow) {
    this.project = project;
    this.lake = lake;
    this.listener = listener;
    this.follow = follow;
    sources = project.sources().stream().filter(source -> source.files() != null).toList();
    this.kafka = kafka;
  }

  public void landNew() {
    if (lander == null && !sources.isEmpty()) {
      lander = new FileLander(project, kafka.properties());
      if (follow) {
        lander.waitForQuietFiles(INTERVAL);
      }
      lander.recover();
    }
    sources.forEach(this::land);
    if (!pathsChecked) {
      pathsChecked = true;
      MissedFiles missed = new MissedFiles(project);
      sources.forEach(source -> missed.advice(source).ifPresent(listener::advise));
    }
    sinceLast.reset().start();
  }

  public void landNewNowAndThen() {
    if (sinceLast.elapsed().compareTo(INTERVAL) >= 0) {
      landNew();
    }
  }

  public Collection<String> refusals() {
    return refusals.values();
  }

  private void land(Source source) {
    LandingReport result =
        requireNonNull(lander)
            .land(source, new FileArchive(lake, project.name(), source, kafka), listener);
    if (!result.files().isEmpty()) {
      listener.notice(
          "Landed %s: %s from %s"
              .formatted(
                  source.name(),
                  Counts.of(result.records(), "record"),
                  Counts.of(result.files().size(), "file")));
    }
    result.advice().forEach(listener::advise);
    String earlier = refusals.remove(source.name());
    result.refusal().ifPresent(refusal -> refusals.put(source.name(), refusal));
    if (follow) {
      result
          .refusal()
          .filter(refusal -> !refusal.equals(earlier))
          .ifPresent(refusal -> listener.notice("error: " + refusal));
    }
  }

  /** Ends the producer, which a failure may have spoilt. The next landing starts a new one. */
  @Override
  public void close() {
    if (lander != null) {
      lander.close();
      lander = null;
    }
  }
}
