package dev.refinery.bench.kafka;

import dev.refinery.bench.workload.Event;
import dev.refinery.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Two topics that hold the workload, and to which more changes can be sent. */
public final class Feed implements AutoCloseable {
  private final Topics topics;
  private final Workload workload;

  public Feed(double scale, Path folder)
      throws IOException, InterruptedException, ExecutionException {
    topics = new Topics(List.of(Event.PARTS, Event.LINE_ITEMS), folder);
    workload = Workload.load(scale, topics::add);
    topics.flush();
  }

  public Topics topics() {
    return topics;
  }

  public String address() {
    return topics.address();
  }

  public Workload workload() {
    return workload;
  }

  @Override
  public void close() {
    topics.close();
  }
}
