package dev.refinery.supervisor.cluster;

import org.jspecify.annotations.Nullable;

/** What the supervisor's thread and Flink's know of the cluster's one job. */
public final class ApplicationLife {
  private volatile boolean spent;
  private volatile boolean leaving;
  private volatile @Nullable Exception refusal;

  /** The job has been stopped. */
  void spend() {
    spent = true;
  }

  /** Flink did not take the job, and will take no other. */
  void refused(@Nullable Exception cause) {
    refusal = cause;
  }

  public boolean isSpent() {
    return spent || refusal != null;
  }

  /** This JobManager has stopped leading, so the job is the next one's. */
  boolean isLeaving() {
    return leaving;
  }

  public void leave() {
    leaving = true;
  }

  public @Nullable Exception refusal() {
    return refusal;
  }
}
