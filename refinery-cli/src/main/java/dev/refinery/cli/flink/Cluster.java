package dev.refinery.cli.flink;

import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.JobPlan;
import dev.refinery.sql.UserFunctions;
import java.util.function.Function;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Where a supervisor's jobs run. */
public interface Cluster extends AutoCloseable {
  /** Opens a cluster for one project. */
  interface Opener {
    Cluster open(UserFunctions functions, Lake lake) throws Exception;
  }

  /** The name under which its jobs hold their commit logs. */
  String owner();

  /** Whether the job with this commit log is one of its own. */
  default boolean hosts(TableName log) {
    return true;
  }

  int parallelism();

  /** The folder that has the checkpoints of all its jobs. */
  String checkpoints();

  /** Builds and starts a job. */
  RunningJob submit(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build)
      throws Exception;

  /** Whether it can take no further job. */
  default boolean isSpent() {
    return false;
  }
}
