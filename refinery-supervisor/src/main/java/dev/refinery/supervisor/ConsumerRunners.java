package dev.refinery.supervisor;

import com.google.common.collect.Iterables;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.lake.Commit;
import dev.refinery.supervisor.control.ControlEndpoint;
import dev.refinery.supervisor.destination.DestinationWorkers;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A run's consumers. They go on while phase 1 is planned again for a new field, so that they get
 * their turn however often that happens.
 */
final class ConsumerRunners {
  private final Services services;
  private final DestinationWorkers workers;
  private final RunListener listener;
  private final boolean follow;
  private final Map<String, ConsumerRunner> runners = new LinkedHashMap<>();

  /** Of the consumers whose tables all wait. */
  private final List<ControlEndpoint> withoutJob = new ArrayList<>();

  ConsumerRunners(
      Services services, DestinationWorkers workers, RunListener listener, boolean follow) {
    this.services = services;
    this.workers = workers;
    this.listener = listener;
    this.follow = follow;
  }

  /** Stops those whose plan has changed, before phase 1 commits columns that they cannot read. */
  void adopt(List<ConsumerPlan> plans) {
    withoutJob.clear();
    for (ConsumerPlan plan :
        Iterables.filter(plans, each -> services.cluster().hosts(each.log()))) {
      ConsumerRunner earlier = runners.get(plan.name());
      if (earlier != null && !earlier.runs(plan)) {
        earlier.stop();
        runners.remove(plan.name());
      }
      if (plan.tables().ready().isEmpty()) {
        withoutJob.add(services.control(plan.log(), listener));
      } else {
        runners.computeIfAbsent(
            plan.name(),
            name ->
                new ConsumerRunner(
                    plan,
                    services.site("consumers/" + name, follow),
                    services.cluster(),
                    services.control(plan.log(), listener),
                    workers,
                    listener));
      }
    }
  }

  boolean haveStarted() {
    return runners.values().stream().anyMatch(ConsumerRunner::hasStarted);
  }

  void step(Commit upstream) {
    runners.values().forEach(runner -> runner.step(upstream));
    withoutJob.forEach(control -> control.attendWithoutJob(List.of()));
  }

  /** Returns once each has reached the commit or given up, or false when asked to stop first. */
  boolean deliver(Commit upstream, StopSignal stop) throws InterruptedException {
    List<ConsumerRunner> busy = new ArrayList<>(runners.values());
    while (!stop.isRequested()) {
      busy.removeIf(runner -> runner.step(upstream));
      List<String> atWork =
          Stream.concat(busy.stream().map(ConsumerRunner::name), workers.atWork().stream())
              .toList();
      if (atWork.isEmpty()) {
        return true;
      }
      listener.activity("Bringing up to date: " + String.join(", ", atWork));
      Thread.sleep(Supervisor.POLL_MILLIS);
    }
    return false;
  }

  void commitNow() throws InterruptedException {
    for (ConsumerRunner runner : runners.values()) {
      runner.commitNow();
    }
    workers.finish();
  }

  /** Stops their jobs, and returns the problems that they and their destinations had. */
  List<String> stop() {
    runners.values().forEach(ConsumerRunner::stop);
    List<String> problems =
        Stream.concat(
                runners.values().stream().flatMap(runner -> runner.problem().stream()),
                workers.problems().stream())
            .toList();
    runners.clear();
    return problems;
  }
}
