package dev.refinery.cli.run;

import com.google.common.base.Suppliers;
import dev.refinery.cli.Failures;
import dev.refinery.cli.Terminal;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Notices;
import dev.refinery.lake.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A deployed supervisor's end of one job's {@link Notices}; for any other it does nothing. A
 * catalog that is away costs only the notice, as the job itself reports that. Whoever sees the
 * catalog can read a notice, so none quotes a row.
 */
final class Desk {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

  private final Services services;
  private final TableName log;
  private final Terminal terminal;
  private Supplier<Optional<Notices>> lately = looksNowAndThen();

  Desk(Services services, TableName log, Terminal terminal) {
    this.services = services;
    this.log = log;
    this.terminal = terminal;
  }

  boolean isOpen() {
    return services.deployed();
  }

  /** The request that waits for an answer. */
  Optional<Request> request() {
    Optional<Notices> notices = lately.get();
    Optional<String> answered =
        notices.flatMap(all -> all.read(Request.Answer.NOTICE)).map(Request.Answer::id);
    return notices
        .flatMap(all -> all.read(Request.NOTICE))
        .filter(request -> !answered.equals(Optional.of(request.id())));
  }

  /** So that no later attempt carries out its orders again. */
  void carriedOut(Request request) {
    if (!request.orders().equals(Orders.NONE)
        && look().flatMap(now -> now.read(Request.NOTICE)).equals(Optional.of(request))) {
      post(Request.NOTICE, request.withoutOrders());
    }
  }

  /** For a job that has caught up: reports its problems, and answers a request that is met. */
  void attend(Commit last, List<String> waiting, Couriers couriers) {
    List<String> undelivered = couriers.notices(log);
    List<String> problems = Stream.concat(waiting.stream(), undelivered.stream()).toList();
    report(problems);
    request()
        .filter(request -> request.orders().equals(Orders.NONE) && request.metBy(last))
        .filter(request -> !undelivered.isEmpty() || couriers.haveDelivered(log, request::metBy))
        .ifPresent(request -> answer(request, true, problems));
  }

  /** For a consumer whose tables all wait, as phase 1 reports. */
  void attendWithoutJob() {
    report(List.of());
    request().ifPresent(request -> answer(request, true, List.of()));
  }

  /** Reports the failure of an attempt, also to the request that it had taken up. */
  void fail(String prefix, Throwable failure, Optional<Request> request) {
    String problem = prefix + Failures.withoutRows(failure);
    report(List.of(problem));
    request
        .filter(failed -> request().map(Request::id).equals(Optional.of(failed.id())))
        .ifPresent(failed -> answer(failed, false, List.of(problem)));
  }

  private void answer(Request request, boolean met, List<String> problems) {
    post(Request.Answer.NOTICE, new Request.Answer(request.id(), met, hidden(problems)));
  }

  private void report(List<String> problems) {
    List<String> hidden = hidden(problems);
    if (lately.get().filter(notices -> !notices.problems().equals(hidden)).isPresent()) {
      post(Notices.PROBLEMS, hidden.toArray(String[]::new));
    }
  }

  <T> Optional<T> read(Notices.Kind<T> kind) {
    return lately.get().flatMap(notices -> notices.read(kind));
  }

  /** The log's present owner alone may post. */
  <T> void post(Notices.Kind<T> kind, T notice) {
    try {
      if (look().filter(this::areOurs).isPresent()) {
        Notices.post(services.lake(), log, kind, notice);
        lately = looksNowAndThen();
      }
    } catch (RuntimeException failure) {
      terminal.log("A notice could not be posted on " + log, failure);
    }
  }

  private Supplier<Optional<Notices>> looksNowAndThen() {
    return Suppliers.memoizeWithExpiration(this::look, LOOK_INTERVAL);
  }

  boolean isTakenOver() {
    return look().filter(notices -> !areOurs(notices)).isPresent();
  }

  private boolean areOurs(Notices notices) {
    return notices.owner().startsWith(services.cluster().owner());
  }

  private Optional<Notices> look() {
    try {
      return isOpen() ? Optional.of(Notices.of(services.lake(), log)) : Optional.empty();
    } catch (RuntimeException failure) {
      terminal.log("The notices of " + log + " could not be read", failure);
      return Optional.empty();
    }
  }

  private List<String> hidden(List<String> problems) {
    return problems.stream()
        .map(problem -> problem.replace(Failures.SEE_LOGS, "Flink's logs have the details."))
        .map(terminal::hideSecretsIn)
        .toList();
  }
}
