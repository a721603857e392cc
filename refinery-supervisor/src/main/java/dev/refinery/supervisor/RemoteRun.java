package dev.refinery.supervisor;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import dev.refinery.ingest.Topics;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.Consumer;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.supervisor.control.ControlRequest;
import dev.refinery.supervisor.control.RunRequest;
import dev.refinery.supervisor.ingest.Landings;
import dev.refinery.supervisor.summary.RunSummary;
import dev.refinery.supervisor.summary.SummaryBuilder;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import dev.refinery.workspace.Workspace;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** {@code run} on a deployed project: it lands files, and waits for the jobs that are there. */
final class RemoteRun {
  private static final Duration ANSWER_LIMIT = Duration.ofMinutes(10);
  private static final long POLL_MILLIS = 250;

  private final Project project;
  private final Lake lake;
  private final KafkaAccess kafka;
  private final RunListener listener;
  private final StopSignal stop;
  private final SummaryBuilder summary;

  RemoteRun(Workspace workspace, Lake lake, RunListener listener, StopSignal stop) {
    project = workspace.project();
    this.lake = lake;
    this.listener = listener;
    this.stop = stop;
    if (workspace.profile().kafka().isEmpty()) {
      throw RefineryException.invalid(
          "The project is deployed, so the profile needs the \"kafka\" that its jobs read.");
    }
    kafka = workspace.profileKafka();
    summary = new SummaryBuilder(project, lake);
  }

  RunSummary execute(Supervisor.Options options) throws InterruptedException {
    listener.notice("The project is deployed, so its jobs run on their cluster.");
    Topics.ensure(kafka.properties(), project);
    try (Landings landings = new Landings(project, lake, kafka, listener, options.follow())) {
      landings.landNew();
      if (options.follow()) {
        follow(landings, options.request());
      } else {
        bringUpToDate(options.request());
      }
      landings.refusals().forEach(summary::problem);
    }
    return summary.finish();
  }

  private void follow(Landings landings, RunRequest asked) throws InterruptedException {
    if (!asked.equals(RunRequest.NONE)) {
      bringUpToDate(asked);
    }
    listener.notice("Following new files. Ctrl-C stops that, and leaves the jobs running.");
    while (!stop.isRequested()) {
      landings.landNewNowAndThen();
      Thread.sleep(POLL_MILLIS);
    }
  }

  private void bringUpToDate(RunRequest asked) throws InterruptedException {
    TableName log = TableName.commits(project.name());
    String id = UUID.randomUUID().toString();
    if (!ask(Map.of("phase 1", log), new ControlRequest(id, topicEnds(), 0, asked))) {
      return;
    }
    Map<String, TableName> logs = new LinkedHashMap<>();
    for (Consumer consumer : project.consumers()) {
      TableName own = TableName.commits(project.name(), consumer.name());
      if (!ControlChannel.of(lake, own).deployed()) {
        summary.problem(
            "The consumer %s is not deployed. To add it: refinery deploy"
                .formatted(consumer.name()));
      } else if (consumer.every().isZero()) {
        logs.put(consumer.name(), own);
      } else {
        listener.notice(
            "The consumer " + consumer.name() + " follows at the pace of its \"every\".");
      }
    }
    long commit = CommitLog.last(lake, log).orElseThrow().id();
    ask(logs, new ControlRequest(id, Offsets.NONE, commit, RunRequest.NONE));
  }

  private Offsets topicEnds() {
    Offsets ends = Offsets.NONE;
    try (TopicInspector topics = new TopicInspector(kafka)) {
      for (Source source : project.sources()) {
        ends =
            ends.max(topics.extent(source, RawLayer.offsets(lake, project.name(), source)).end());
      }
    }
    return ends;
  }

  /** Returns whether each of the jobs has met the request. */
  private boolean ask(Map<String, TableName> logs, ControlRequest request)
      throws InterruptedException {
    logs.values().forEach(log -> ControlChannel.post(lake, log, ControlRequest.KIND, request));
    Map<String, ControlRequest.Answer> answers = new LinkedHashMap<>();
    Set<String> open = Sets.difference(logs.keySet(), answers.keySet());
    Stopwatch waited = Stopwatch.createStarted();
    while (!open.isEmpty() && !stop.isRequested() && waited.elapsed().compareTo(ANSWER_LIMIT) < 0) {
      listener.activity("Waiting for " + String.join(", ", open));
      Thread.sleep(POLL_MILLIS);
      for (String job : List.copyOf(open)) {
        answer(requireNonNull(logs.get(job)), request)
            .ifPresent(answer -> answers.put(job, answer));
      }
    }
    answers.values().forEach(answer -> answer.problems().forEach(summary::problem));
    if (!open.isEmpty()) {
      summary.problem(
          ("No answer yet from %s. The files are landed, and deployed jobs go on by themselves:"
                  + " see refinery status. If they were removed: refinery run --take-over")
              .formatted(String.join(", ", open)));
    }
    return open.isEmpty() && answers.values().stream().allMatch(ControlRequest.Answer::met);
  }

  private Optional<ControlRequest.Answer> answer(TableName log, ControlRequest request) {
    ControlChannel channel = ControlChannel.of(lake, log);
    if (!channel.read(ControlRequest.KIND).orElseThrow().id().equals(request.id())) {
      return Optional.of(
          new ControlRequest.Answer(
              request.id(),
              false,
              List.of(
                  "Another run has asked the deployed jobs since. Run again once it has ended.")));
    }
    return channel
        .read(ControlRequest.Answer.KIND)
        .filter(answer -> answer.id().equals(request.id()));
  }
}
