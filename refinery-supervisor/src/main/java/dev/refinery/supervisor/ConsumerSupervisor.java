package dev.refinery.supervisor;

import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.model.Project;
import dev.refinery.supervisor.control.ControlEndpoint;
import dev.refinery.supervisor.control.PublishedSchema;
import dev.refinery.supervisor.destination.DestinationWorkers;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.retry.Backoff;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.util.List;

/** Supervises a consumer that has a cluster to itself, until its one job has ended. */
public final class ConsumerSupervisor {
  private static final long POLL_MILLIS = 500;

  private final Project project;
  private final Services services;
  private final RunListener listener;
  private final ConsumerRunners runners;
  private final ControlEndpoint control;
  private final CommitLog upstream;
  private final String digest;
  private PublishedSchema planned = PublishedSchema.CHANGING;

  private ConsumerSupervisor(
      Project project,
      String consumer,
      Services services,
      DestinationWorkers workers,
      RunListener listener)
      throws IOException {
    this.project = project;
    this.services = services;
    this.listener = listener;
    runners = new ConsumerRunners(services, workers, listener, true);
    control = services.control(TableName.commits(project.name(), consumer), listener);
    upstream = CommitLog.ensure(services.lake(), TableName.commits(project.name()));
    digest = PublishedSchema.digestOf(project);
  }

  public static void execute(
      Workspace workspace,
      String consumer,
      RunListener listener,
      StopSignal stop,
      Cluster.Opener cluster)
      throws Exception {
    try (Services services = Services.open(workspace, false, true, cluster);
        DestinationWorkers workers = new DestinationWorkers(listener, services.kafka())) {
      new ConsumerSupervisor(workspace.project(), consumer, services, workers, listener)
          .supervise(stop);
    }
  }

  private void supervise(StopSignal stop) throws InterruptedException {
    Backoff backoff = new Backoff();
    listener.notice("The consumer starts once phase 1 has committed with the same project.");
    try {
      while (!stop.isRequested() && !services.cluster().isSpent()) {
        try {
          if (backoff.isOver()) {
            step();
            backoff.reset();
          }
        } catch (RuntimeException failure) {
          listener.failure("The consumer could not be planned", failure);
          listener.on(backoff.failed("The consumer", failure));
          control.fail("", failure, control.request());
        }
        Thread.sleep(POLL_MILLIS);
      }
    } finally {
      runners.stop();
    }
  }

  /** A job that is running goes on whatever the schema, since it stops at columns that it lacks. */
  private void step() {
    PublishedSchema schema = readSchema();
    boolean settled = schema.project().equals(digest);
    if (settled && !schema.equals(planned)) {
      List<ConsumerPlan> plans = plan();
      if (!readSchema().equals(schema)) {
        return;
      }
      runners.adopt(plans);
      planned = schema;
    }
    if (!services.cluster().isSpent() && (settled || runners.haveStarted())) {
      upstream.polled().ifPresent(runners::step);
    }
  }

  private PublishedSchema readSchema() {
    upstream.refresh();
    return upstream.channel().read(PublishedSchema.KIND).orElse(PublishedSchema.CHANGING);
  }

  private List<ConsumerPlan> plan() {
    return new ProjectPlanner(services.functions(), services.lake())
        .planAsStored(project)
        .consumers();
  }
}
