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
  private static final String NOTICE = "serving";
  private static final Duration PAUSE = Duration.ofMillis(50);

  private final Path folder;
  private final @Nullable Owned owned;

  /** The address, and then a word that tells this start of the broker from any other. */
  private String notice;

  private record Owned(ProjectLock lock, EmbeddedKafka kafka) {}

  private ProjectBroker(Path folder, @Nullable Owned owned, String notice) {
    this.folder = folder;
    this.owned = owned;
    this.notice = notice;
  }

  /** Starts the broker, once the command that has it now has finished with it. */
  public static ProjectBroker own(Path folder, Path log) {
    return await(() -> start(folder, log));
  }

  /** Starts the broker, or joins the command that has. */
  public static ProjectBroker reach(Path folder, Path log) {
    return await(
        () ->
            start(folder, log)
                .or(() -> notice(folder).map(text -> new ProjectBroker(folder, null, text))));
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

  private static Optional<ProjectBroker> start(Path folder, Path log) {
    return ProjectLock.attempt(folder, LOCK)
        .map(
            lock -> {
              try {
                withdrawNotice(folder);
                return new ProjectBroker(
                    folder, new Owned(lock, EmbeddedKafka.start(folder, log)), "");
              } catch (RuntimeException e) {
                lock.close();
                throw e;
              }
            });
  }

  /** The address for clients. Blocks until the broker serves. */
  public synchronized String bootstrapServers() {
    if (owned == null) {
      return notice.substring(0, notice.indexOf(' '));
    }
    String address = owned.kafka().bootstrapServers();
    if (notice.isEmpty()) {
      notice = address + " " + UUID.randomUUID();
      try {
        Path draft = Files.writeString(folder.resolve(NOTICE + ".new"), notice);
        Files.move(draft, folder.resolve(NOTICE), StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return address;
  }

  /** Whether the command that this one joined has stopped the broker, or has died. */
  public synchronized boolean ownerHasLeft() {
    if (owned != null) {
      return false;
    }
    Optional<ProjectLock> free = ProjectLock.attempt(folder, LOCK);
    free.ifPresent(ProjectLock::close);
    return free.isPresent() || !notice(folder).equals(Optional.of(notice));
  }

  private static Optional<String> notice(Path folder) {
    try {
      return Optional.of(Files.readString(folder.resolve(NOTICE)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void withdrawNotice(Path folder) {
    try {
      Files.deleteIfExists(folder.resolve(NOTICE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    if (owned != null) {
      try {
        withdrawNotice(folder);
      } finally {
        owned.kafka().close();
        owned.lock().close();
      }
    }
  }
}
