package dev.refinery.workspace;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.RefineryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.JobException;
import org.apache.flink.runtime.client.JobInitializationException;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.util.SerializedThrowable;

/** Finds, inside Flink's layers of exceptions, the one that a user can act on. */
public final class Failures {
  public static final String SEE_LOGS = "The logs in .refinery/logs have the details.";

  private Failures() {}

  public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    return chain(failure).stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  /** Whether Flink could not load a checkpoint's metadata, or an operator's state from it. */
  public static boolean isRestoreFailure(Throwable failure) {
    return chain(failure).stream()
        .anyMatch(
            link ->
                link instanceof JobInitializationException
                    || link instanceof BackendBuildingException
                    || firstLine(link).contains("creating StreamOperatorStateContext"));
  }

  /** Whether trying again, with nothing changed, may get further. */
  public static boolean mayPass(Throwable failure) {
    return find(failure, RefineryException.class).map(RefineryException::mayPass).orElse(true);
  }

  public static RefineryException explain(Throwable failure) {
    return find(failure, RefineryException.class)
        .orElseGet(() -> RefineryException.failed(cause(failure) + " " + SEE_LOGS, failure));
  }

  /** What to tell the user. */
  public static String message(Throwable failure) {
    return requireNonNull(explain(failure).getMessage());
  }

  /** What to store where others may read it, as in a table's properties. */
  public static String withoutRows(Throwable failure) {
    List<Throwable> chain = chain(failure);
    String gist =
        find(failure, RefineryException.class)
            .map(RefineryException::withoutRows)
            .orElseGet(() -> RefineryException.withoutRows(chain.get(chain.size() - 1)));
    return gist.equals(message(failure)) ? gist : gist + " " + SEE_LOGS;
  }

  /** The root cause, after the message of the exception that wraps it if that adds something. */
  private static String cause(Throwable failure) {
    List<Throwable> chain = chain(failure);
    Throwable root = chain.get(chain.size() - 1);
    String text =
        root.getClass().getSimpleName() + (root.getMessage() == null ? "" : ": " + firstLine(root));
    if (chain.size() > 1
        && !(chain.get(chain.size() - 2) instanceof JobException)
        && !firstLine(chain.get(chain.size() - 2)).contains(firstLine(root))) {
      text = firstLine(chain.get(chain.size() - 2)) + " (" + text + ")";
    }
    return text.endsWith(".") ? text : text + ".";
  }

  private static String firstLine(Throwable failure) {
    return Objects.toString(failure.getMessage(), "").lines().findFirst().orElse("");
  }

  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable link = failure; link != null && chain.size() < 100; link = link.getCause()) {
      link = SerializedThrowable.get(link, Failures.class.getClassLoader());
      chain.add(link);
    }
    return chain;
  }
}
