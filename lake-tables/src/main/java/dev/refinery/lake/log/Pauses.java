package dev.refinery.lake.log;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Pause;
import dev.refinery.lake.TableName;
import java.util.Optional;

/** Tells readers of a table whether it is paused, by its own job or by phase 1. */
public final class Pauses {
  private Pauses() {}

  /**
   * Empty if the table reflects that commit, or only lags.
   *
   * @param own a commit of the job that writes the table
   * @param phaseOne the same, or for a consumer the commit that it should have reached
   */
  public static Optional<Pause> of(TableName table, Commit own, Commit phaseOne) {
    Pause pause = own.paused().get(table.toString());
    if (pause != null || own.upstreamCommit() == null) {
      return Optional.ofNullable(pause);
    }
    // A consumer's commit names the snapshots that it has read.
    return phaseOne.paused().entrySet().stream()
        .filter(input -> own.snapshots().containsKey(input.getKey()))
        .map(input -> input.getValue())
        .findFirst()
        .map(input -> new Pause(own.id(), input.since(), input.cause(), input.reason()));
  }
}
