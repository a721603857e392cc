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
 */
public record ControlRequest(String id, Offsets end, long upstreamCommit, RunRequest orders) {
  public static final ControlChannel.Kind<ControlRequest> NOTICE =
      new ControlChannel.Kind<>(TableProperty.REQUEST, ControlRequest.class);

  /**
   * The reply to the request with this id. One that is met may have problems still, such as a table
   * that waits.
   */
  public record Answer(String id, boolean met, List<String> problems) {
    public static final ControlChannel.Kind<Answer> NOTICE =
        new ControlChannel.Kind<>(TableProperty.ANSWER, Answer.class);
  }

  boolean metBy(Commit commit) {
    Long upstream = commit.upstreamCommit();
    return upstream == null ? commit.offsets().covers(end) : upstream >= upstreamCommit;
  }

  ControlRequest withoutOrders() {
    return new ControlRequest(id, end, upstreamCommit, RunRequest.NONE);
  }
}
