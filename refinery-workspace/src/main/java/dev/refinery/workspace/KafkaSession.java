package dev.refinery.workspace;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.local.ProjectBroker;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.model.Profile;
import dev.refinery.model.RefineryException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a command read the project's topics and schemas, whether or not a run is going. The embedded
 * services start with the first read, and a run that starts before this is closed may have to wait.
 * It serves one thread at a time.
 */
public final class KafkaSession implements AutoCloseable {
  private static final long WATCH_MILLIS = 100;

  private final Workspace workspace;
  private @Nullable EmbeddedRegistry registry;
  private @Nullable ProjectBroker broker;

  public KafkaSession(Workspace workspace) {
    this.workspace = workspace;
  }

  /** A session of one read. */
  public static <T> T read(Workspace workspace, Function<KafkaAccess, T> reader) {
    try (KafkaSession session = new KafkaSession(workspace)) {
      return session.read(reader);
    }
  }

  /**
   * Calls {@code reader}, and calls it again if the command whose embedded broker it was using ends
   * meanwhile.
   *
   * @throws KafkaException also if the embedded broker cannot start; its cause then says why
   */
  public <T> T read(Function<KafkaAccess, T> reader) {
    Profile profile = workspace.profile();
    if (registry == null && profile.registry().isEmpty()) {
      registry = EmbeddedRegistry.reading(workspace.registryFolder());
    }
    if (!profile.kafka().isEmpty()) {
      return reader.apply(workspace.kafka(null, registry));
    }
    while (true) {
      KafkaAccess kafka = reachBroker();
      Optional<T> result = whileServed(requireNonNull(broker), () -> reader.apply(kafka));
      if (result.isPresent()) {
        return result.get();
      }
      // Only a broker that was joined can be left, and there is nothing of it to close.
      broker = null;
    }
  }

  private KafkaAccess reachBroker() {
    try {
      if (broker == null) {
        broker = ProjectBroker.reach(workspace.kafkaFolder(), workspace.logFile("kafka"));
      }
      return workspace.kafka(broker, registry);
    } catch (RefineryException e) {
      throw new KafkaException(e);
    }
  }

  @Override
  public void close() {
    try {
      if (broker != null) {
        broker.close();
      }
    } finally {
      if (registry != null) {
        registry.close();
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
