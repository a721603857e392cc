package dev.refinery.cli.run;

import com.google.common.collect.Iterables;
import dev.refinery.cli.Terminal;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.lake.Commit;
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
  private final Couriers couriers;
  private final Terminal terminal;
  private final boolean follow;
  private final Map<String, ConsumerRunner> runners = new LinkedHashMap<>();

  /** Of the consumers whose tables all wait. */
  private final List<Desk> withoutJob = new ArrayList<>();

  ConsumerRunners(Services services, Couriers couriers, Terminal terminal, boolean follow) {
    this.services = services;
    this.couriers = couriers;
    this.terminal = terminal;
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
        withoutJob.add(new Desk(services, plan.log(), terminal));
      } else {
        runners.computeIfAbsent(
            plan.name(),
            name ->
                new ConsumerRunner(
                    plan,
                    services.site("consumers/" + name, follow),
                    services.cluster(),
                    new Desk(services, plan.log(), terminal),
                    couriers,
                    terminal));
      }
    }
  }

  boolean haveStarted() {
    return runners.values().stream().anyMatch(ConsumerRunner::hasStarted);
  }

  void step(Commit upstream) {
    runners.values().forEach(runner -> runner.step(upstream));
    withoutJob.forEach(Desk::attendWithoutJob);
  }

  /** Returns once each has reached the commit or given up, or false when asked to stop first. */
  boolean deliver(Commit upstream) throws InterruptedException {
    List<ConsumerRunner> busy = new ArrayList<>(runners.values());
    while (!terminal.stopRequested()) {
      busy.removeIf(runner -> runner.step(upstream));
      List<String> atWork =
          Stream.concat(busy.stream().map(ConsumerRunner::name), couriers.atWork().stream())
              .toList();
      if (atWork.isEmpty()) {
        return true;
      }
      terminal.progress("Bringing up to date: " + String.join(", ", atWork));
      Thread.sleep(Run.POLL_MILLIS);
    }
    return false;
  }

  void commitNow() throws InterruptedException {
    for (ConsumerRunner runner : runners.values()) {
      runner.commitNow();
    }
    couriers.finish();
  }

  /** Stops their jobs, and returns the problems that they and their destinations had. */
  List<String> stop() {
    runners.values().forEach(ConsumerRunner::stop);
    List<String> problems =
        Stream.concat(
                runners.values().stream().flatMap(runner -> runner.problem().stream()),
                couriers.problems().stream())
            .toList();
    runners.clear();
    return problems;
  }
}
