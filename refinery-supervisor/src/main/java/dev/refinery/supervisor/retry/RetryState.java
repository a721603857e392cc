package dev.refinery.supervisor.retry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.google.common.hash.Hashing;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.stored.TableProperty;

/**
 * What phase 1's failures mean for its next attempt.
 *
 * @param outdated a hash, as it may quote a record, of the last reason to plan again, which has
 *     come up {@code times} at {@code commit}
 */
@JsonIgnoreProperties("bad_cut") // Release 0.1.0 stored it.
public record RetryState(String outdated, long commit, int times) {
  public static final RetryState NONE = new RetryState("", 0, 0);

  /** An application's supervisor ends with each attempt, so the next one reads them here. */
  public static final ControlChannel.Kind<RetryState> KIND =
      new ControlChannel.Kind<>(TableProperty.RETRY_STATE, RetryState.class);

  /** The same reason at the same commit means that planning again has not helped. */
  public RetryState afterOutdated(String reason, long lastCommit) {
    String hash = Hashing.sha256().hashString(reason, UTF_8).toString();
    int before = hash.equals(outdated) ? timesAt(lastCommit) : 0;
    return new RetryState(hash, lastCommit, before + 1);
  }

  public int timesAt(long lastCommit) {
    return commit == lastCommit ? times : 0;
  }
}
