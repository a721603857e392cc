package dev.refinery.supervisor.control;

import com.google.common.base.Suppliers;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.Secrets;
import dev.refinery.supervisor.destination.DestinationWorkers;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.RunListener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A deployed supervisor's end of one job's {@link ControlChannel}; for any other it does nothing. A
 * catalog that is away costs only the message, as the job itself reports that. Whoever sees the
 * catalog can read a message, so none quotes a row.
 */
public final class ControlEndpoint {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

  private final Lake lake;
  private final String owner;
  private final Secrets secrets;
  private final TableName log;
  private final RunListener listener;
  private Supplier<Optional<ControlChannel>> lately = looksNowAndThen();

  public ControlEndpoint(
      Lake lake, TableName log, String owner, Secrets secrets, RunListener listener) {
    this.lake = lake;
    this.owner = owner;
    this.secrets = secrets;
    this.log = log;
    this.listener = listener;
  }

  public boolean isOpen() {
    return owner.startsWith(ControlChannel.DEPLOYED);
  }

  /** The request that waits for an answer. */
  public Optional<ControlRequest> request() {
    Optional<ControlChannel> channel = lately.get();
    Optional<String> answered =
        channel.flatMap(all -> all.read(ControlRequest.Answer.KIND)).map(ControlRequest.Answer::id);
    return channel
        .flatMap(all -> all.read(ControlRequest.KIND))
        .filter(request -> !answered.equals(Optional.of(request.id())));
  }

  /** So that no later attempt carries out its {@link RunRequest} again. */
  public void carriedOut(ControlRequest request) {
    if (request.needsNewAttempt()
        && look().flatMap(now -> now.read(ControlRequest.KIND)).equals(Optional.of(request))) {
      post(ControlRequest.KIND, request.carriedOut());
    }
  }

  /** For a job that has caught up: reports its problems, and answers a request that is met. */
  public void attend(Commit last, List<String> waiting, DestinationWorkers workers) {
    List<String> undelivered = workers.problemsWithoutRows(log);
    List<String> problems = Stream.concat(waiting.stream(), undelivered.stream()).toList();
    report(problems);
    request()
        .filter(request -> !request.needsNewAttempt() && request.metBy(last))
        .filter(request -> !undelivered.isEmpty() || workers.haveDelivered(log, request::metBy))
        .ifPresent(request -> answer(request, true, problems));
  }

  /** For a consumer that has nothing to do, as its tables all wait or it is paused. */
  public void attendWithoutJob(List<String> problems) {
    report(problems);
    request().ifPresent(request -> answer(request, true, problems));
  }

  /** Reports the failure of an attempt, also to the request that it had taken up. */
  public void fail(String prefix, Throwable failure, Optional<ControlRequest> request) {
    String problem = prefix + Failures.withoutRows(failure);
    report(List.of(problem));
    request
        .filter(failed -> request().map(ControlRequest::id).equals(Optional.of(failed.id())))
        .ifPresent(failed -> answer(failed, false, List.of(problem)));
  }

  private void answer(ControlRequest request, boolean met, List<String> problems) {
    post(
        ControlRequest.Answer.KIND, new ControlRequest.Answer(request.id(), met, hidden(problems)));
  }

  private void report(List<String> problems) {
    List<String> hidden = hidden(problems);
    if (lately.get().filter(channel -> !channel.problems().equals(hidden)).isPresent()) {
      post(ControlChannel.PROBLEMS, hidden.toArray(String[]::new));
    }
  }

  public <T> Optional<T> read(ControlChannel.Kind<T> kind) {
    return lately.get().flatMap(channel -> channel.read(kind));
  }

  /** The log's present owner alone may post. */
  public <T> void post(ControlChannel.Kind<T> kind, T message) {
    try {
      if (look().filter(this::areOurs).isPresent()) {
        ControlChannel.post(lake, log, kind, message);
        lately = looksNowAndThen();
      }
    } catch (RuntimeException failure) {
      listener.failure("A message could not be posted on the control channel of " + log, failure);
    }
  }

  private Supplier<Optional<ControlChannel>> looksNowAndThen() {
    return Suppliers.memoizeWithExpiration(this::look, LOOK_INTERVAL);
  }

  public boolean isTakenOver() {
    return look().filter(channel -> !areOurs(channel)).isPresent();
  }

  private boolean areOurs(ControlChannel channel) {
    return channel.owner().startsWith(owner);
  }

  private Optional<ControlChannel> look() {
    try {
      return isOpen() ? Optional.of(ControlChannel.of(lake, log)) : Optional.empty();
    } catch (RuntimeException failure) {
      listener.failure("The control channel of " + log + " could not be read", failure);
      return Optional.empty();
    }
  }

  private List<String> hidden(List<String> problems) {
    return problems.stream()
        .map(problem -> problem.replace(Failures.SEE_LOGS, "Flink's logs have the details."))
        .map(secrets::hideIn)
        .toList();
  }
}
