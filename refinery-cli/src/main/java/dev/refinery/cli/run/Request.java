package dev.refinery.cli.run;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Notices;
import dev.refinery.lake.Offsets;
import java.util.List;

/**
 * What {@code run} or {@code rebuild} asks of a deployed job: to say when it, and its destinations,
 * are up to date.
 *
 * @param end the topics' ends at the time of asking
 * @param upstreamCommit the commit of phase 1 that a consumer must have read
 */
record Request(String id, Offsets end, long upstreamCommit, Orders orders) {
  static final Notices.Kind<Request> NOTICE = new Notices.Kind<>("refinery.request", Request.class);

  /**
   * The reply to the request with this id. One that is met may have problems still, such as a table
   * that waits.
   */
  record Answer(String id, boolean met, List<String> problems) {
    static final Notices.Kind<Answer> NOTICE = new Notices.Kind<>("refinery.answer", Answer.class);
  }

  boolean metBy(Commit commit) {
    Long upstream = commit.upstreamCommit();
    return upstream == null ? commit.offsets().covers(end) : upstream >= upstreamCommit;
  }

  Request withoutOrders() {
    return new Request(id, end, upstreamCommit, Orders.NONE);
  }
}
