package dev.refinery.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A project's embedded broker. One command at a time owns it, and others may use it meanwhile. The
 * owner holds a lock, and says in a file where the broker serves.
 */
public final class ProjectBroker implements AutoCloseable {
  private static final String LOCK = "owner.lock";
  private static final String ANNOUNCEMENT = "serving";
  private static final Duration PAUSE = Duration.ofMillis(50);

  private final Path folder;
  private final @Nullable Owned owned;

  /** The address, and then a word that tells this start of the broker from any other. */
  private String announcement;

  private record Owned(ProjectLock lock, EmbeddedKafka kafka) {}

  private ProjectBroker(Path folder, @Nullable Owned owned, String announcement) {
    this.folder = folder;
    this.owned = owned;
    this.announcement = announcement;
  }

  /** Starts the broker, once the command that has it now has finished with it. */
  public static ProjectBroker own(Path folder, Path logFile) {
    return await(() -> start(folder, () -> EmbeddedKafka.start(folder, logFile)));
  }

  /** Starts the broker for reading, or joins the command that has started it. */
  public static ProjectBroker reach(Path folder, Path logFile) {
    // Who may not write cannot try the lock, and goes by the announcement alone.
    return join(folder)
        .filter(joined -> !joined.mayLock())
        .orElseGet(
            () ->
                await(
                    () ->
                        start(folder, () -> EmbeddedKafka.startForReading(folder, logFile))
                            .or(() -> join(folder))));
  }

  private static Optional<ProjectBroker> join(Path folder) {
    return announcement(folder).map(text -> new ProjectBroker(folder, null, text));
  }

  private boolean mayLock() {
    return Files.isWritable(folder.resolve(LOCK));
  }

  private static ProjectBroker await(Supplier<Optional<ProjectBroker>> attempt) {
    while (true) {
      Optional<ProjectBroker> broker = attempt.get();
      if (broker.isPresent()) {
        return broker.get();
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private static Optional<ProjectBroker> start(Path folder, Supplier<EmbeddedKafka> kafka) {
    return ProjectLock.attempt(folder, LOCK)
        .map(
            lock -> {
              try {
                withdrawAnnouncement(folder);
                return new ProjectBroker(folder, new Owned(lock, kafka.get()), "");
              } catch (RuntimeException e) {
                lock.close();
                throw e;
              }
            });
  }

  /** The address for clients. Blocks until the broker serves. */
  public synchronized String bootstrapServers() {
    if (owned == null) {
      return announcement.substring(0, announcement.indexOf(' '));
    }
    String address = owned.kafka().bootstrapServers();
    if (announcement.isEmpty()) {
      announcement = address + " " + UUID.randomUUID();
      try {
        Path draft = Files.writeString(folder.resolve(ANNOUNCEMENT + ".new"), announcement);
        Files.move(draft, folder.resolve(ANNOUNCEMENT), StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return address;
  }

  /** Whether {@link #bootstrapServers} would return without waiting. */
  public synchronized boolean hasServed() {
    return !announcement.isEmpty();
  }

  /** Whether the command that this one joined has stopped the broker, or has died. */
  public synchronized boolean ownerHasLeft() {
    if (owned != null) {
      return false;
    }
    Optional<ProjectLock> free = mayLock() ? ProjectLock.attempt(folder, LOCK) : Optional.empty();
    free.ifPresent(ProjectLock::close);
    return free.isPresent() || !announcement(folder).equals(Optional.of(announcement));
  }

  private static Optional<String> announcement(Path folder) {
    try {
      return Optional.of(Files.readString(folder.resolve(ANNOUNCEMENT)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void withdrawAnnouncement(Path folder) {
    try {
      Files.deleteIfExists(folder.resolve(ANNOUNCEMENT));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    if (owned != null) {
      try {
        withdrawAnnouncement(folder);
      } finally {
        owned.kafka().close();
        owned.lock().close();
      }
    }
  }
}
