package dev.refinery.supervisor.control;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.stored.TableProperty;
import java.util.List;

/**
 * What {@code run} or {@code rebuild} asks of a deployed job: to say when it, and its destinations,
 * are up to date.
 *
 * @param end the topics' ends at the time of asking
 * @param upstreamCommit the commit of phase 1 that a consumer must have read
 * @param orders what phase 1 must do first; the name is a stored key
 */
public record ControlRequest(String id, Offsets end, long upstreamCommit, RunRequest orders) {
  public static final ControlChannel.Kind<ControlRequest> KIND =
      new ControlChannel.Kind<>(TableProperty.REQUEST, ControlRequest.class);

  /**
   * The reply to the request with this id. One that is met may have problems still, such as a table
   * that waits.
   */
  public record Answer(String id, boolean met, List<String> problems) {
    public static final ControlChannel.Kind<Answer> KIND =
        new ControlChannel.Kind<>(TableProperty.ANSWER, Answer.class);
  }

  public boolean needsNewAttempt() {
    return !orders.equals(RunRequest.NONE);
  }

  boolean metBy(Commit commit) {
    Long upstream = commit.upstreamCommit();
    return upstream == null ? commit.offsets().covers(end) : upstream >= upstreamCommit;
  }

  ControlRequest carriedOut() {
    return new ControlRequest(id, end, upstreamCommit, RunRequest.NONE);
  }
}
