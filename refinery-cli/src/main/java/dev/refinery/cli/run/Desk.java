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
import org.jspecify.annotations.Nullable;

/**
 * A deployed supervisor's end of one job's {@link Notices}; for any other it does nothing. A
 * catalog that is away costs only the notice, as the job itself reports that.
 */
final class Desk {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

  private final Services services;
  private final TableName log;
  private final Terminal terminal;
  private final Supplier<Optional<Notices>> lately =
      Suppliers.memoizeWithExpiration(this::look, LOOK_INTERVAL);
  private String answered = "";
  private String carriedOut = "";
  private @Nullable List<String> reported;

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
    return lately
        .get()
        .flatMap(
            notices ->
                notices
                    .read(Request.NOTICE)
                    .filter(request -> !request.id().equals(answered))
                    .filter(
                        request ->
                            notices
                                .read(Request.Answer.NOTICE)
                                .filter(answer -> answer.id().equals(request.id()))
                                .isEmpty()))
        .map(request -> request.id().equals(carriedOut) ? request.withoutOrders() : request);
  }

  /** So that no later attempt carries out its orders again. */
  void carriedOut(Request request) {
    carriedOut = request.id();
    if (!request.orders().equals(Orders.NONE)
        && look().flatMap(now -> now.read(Request.NOTICE)).equals(Optional.of(request))) {
      post(Request.NOTICE, request.withoutOrders());
    }
  }

  void answer(Request request, List<String> problems) {
    if (post(Request.Answer.NOTICE, new Request.Answer(request.id(), hidden(problems)))) {
      answered = request.id();
    }
  }

  /** For a job that has caught up: reports its problems, and answers a request that is met. */
  void attend(Commit last, List<String> waiting, Couriers couriers) {
    List<String> undelivered = couriers.problems(log);
    List<String> problems = Stream.concat(waiting.stream(), undelivered.stream()).toList();
    report(problems);
    request()
        .filter(request -> request.metBy(last))
        .filter(request -> !undelivered.isEmpty() || couriers.haveDelivered(log, request::metBy))
        .ifPresent(request -> answer(request, problems));
  }

  /** Replaces the job's problems. */
  void report(List<String> problems) {
    if (!problems.equals(reported)
        && post(Notices.PROBLEMS, hidden(problems).toArray(String[]::new))) {
      reported = problems;
    }
  }

  <T> Optional<T> read(Notices.Kind<T> kind) {
    return lately.get().flatMap(notices -> notices.read(kind));
  }

  /** Returns whether it was posted. The log's present owner alone may post. */
  <T> boolean post(Notices.Kind<T> kind, T notice) {
    try {
      if (look().filter(this::areOurs).isPresent()) {
        Notices.post(services.lake(), log, kind, notice);
        return true;
      }
    } catch (RuntimeException failure) {
      terminal.log("A notice could not be posted on " + log, failure);
    }
    return false;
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
