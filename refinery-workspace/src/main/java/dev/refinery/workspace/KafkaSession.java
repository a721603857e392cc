package dev.refinery.workspace;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.local.ProjectBroker;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.model.Profile;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/** Lets a command read the project's topics and schemas, whether or not a run is going. */
public final class KafkaSession {
  private static final long WATCH_MILLIS = 100;

  private KafkaSession() {}

  /**
   * Calls {@code reader}, and calls it again if the command whose embedded broker it was using ends
   * meanwhile. A run that starts meanwhile may have to wait for it.
   */
  public static <T> T read(Workspace workspace, Function<KafkaAccess, T> reader) {
    Profile profile = workspace.profile();
    try (EmbeddedRegistry registry =
        profile.registry().isEmpty()
            ? EmbeddedRegistry.reading(workspace.registryFolder())
            : null) {
      if (!profile.kafka().isEmpty()) {
        return reader.apply(workspace.kafka(null, registry));
      }
      while (true) {
        try (ProjectBroker broker =
            ProjectBroker.reach(workspace.kafkaFolder(), workspace.logFile("kafka"))) {
          KafkaAccess kafka = workspace.kafka(broker, registry);
          Optional<T> result = whileServed(broker, () -> reader.apply(kafka));
          if (result.isPresent()) {
            return result.get();
          }
        }
      }
    }
  }

  /** Kafka's clients would wait for minutes on a broker that has gone. */
  private static <T> Optional<T> whileServed(ProjectBroker broker, Callable<T> reader) {
    FutureTask<T> task = new FutureTask<>(reader);
    Thread thread = new Thread(task, "read Kafka");
    thread.start();
    while (thread.isAlive()) {
      Uninterruptibles.joinUninterruptibly(thread, Duration.ofMillis(WATCH_MILLIS));
      if (broker.ownerHasLeft()) {
        task.cancel(true);
      }
    }
    try {
      return task.isCancelled()
          ? Optional.empty()
          : Optional.of(requireNonNull(Futures.getDone(task)));
    } catch (ExecutionException e) {
      if (broker.ownerHasLeft()) {
        return Optional.empty();
      }
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }
}
