package dev.refinery.cli.run;

import dev.refinery.cli.ProjectPlanner;
import dev.refinery.cli.Terminal;
import dev.refinery.cli.Workspace;
import dev.refinery.cli.flink.Cluster;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.TableName;
import dev.refinery.model.Project;
import java.io.IOException;
import java.util.List;

/** Supervises a consumer that has a cluster to itself, until its one job has ended. */
public final class ConsumerRun {
  private static final long POLL_MILLIS = 500;

  private final Project project;
  private final Services services;
  private final Terminal terminal;
  private final ConsumerRunners runners;
  private final Desk desk;
  private final CommitLog upstream;
  private final String digest;
  private Shape planned = Shape.CHANGING;

  private ConsumerRun(
      Project project, String consumer, Services services, Couriers couriers, Terminal terminal)
      throws IOException {
    this.project = project;
    this.services = services;
    this.terminal = terminal;
    runners = new ConsumerRunners(services, couriers, terminal, true);
    desk = new Desk(services, TableName.commits(project.name(), consumer), terminal);
    upstream = CommitLog.ensure(services.lake(), TableName.commits(project.name()));
    digest = Shape.digestOf(project);
  }

  public static void execute(
      Workspace workspace, String consumer, Terminal terminal, Cluster.Opener cluster)
      throws Exception {
    try (Services services = Services.open(workspace, terminal, true, cluster);
        Couriers couriers = new Couriers(terminal, services.kafka())) {
      new ConsumerRun(workspace.project(), consumer, services, couriers, terminal).supervise();
    }
  }

  private void supervise() throws InterruptedException {
    Backoff backoff = new Backoff();
    terminal.say("The consumer starts once phase 1 has committed with the same project.");
    try {
      while (!terminal.stopRequested() && !services.cluster().isSpent()) {
        try {
          if (backoff.isOver()) {
            step();
            backoff.reset();
          }
        } catch (RuntimeException failure) {
          terminal.log("The consumer could not be planned", failure);
          terminal.say(backoff.failed("The consumer", failure));
          desk.fail("", failure, desk.request());
        }
        Thread.sleep(POLL_MILLIS);
      }
    } finally {
      runners.stop();
    }
  }

  /** A job that is running goes on whatever the shape, since it stops at columns that it lacks. */
  private void step() {
    Shape shape = readShape();
    boolean settled = shape.project().equals(digest);
    if (settled && !shape.equals(planned)) {
      List<ConsumerPlan> plans = plan();
      if (!readShape().equals(shape)) {
        return;
      }
      runners.adopt(plans);
      planned = shape;
    }
    if (!services.cluster().isSpent() && (settled || runners.haveStarted())) {
      upstream.polled().ifPresent(runners::step);
    }
  }

  private Shape readShape() {
    upstream.refresh();
    return upstream.notices().read(Shape.NOTICE).orElse(Shape.CHANGING);
  }

  private List<ConsumerPlan> plan() {
    return new ProjectPlanner(services.functions(), services.lake())
        .planAsStored(project)
        .consumers();
  }
}
