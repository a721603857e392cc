package dev.refinery.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Keeps a second run off a project. The system frees the lock however its holder ends. */
public final class ProjectLock implements AutoCloseable {
  private static final String RUN = "run.lock";
  private static final String OWN_PID = Long.toString(ProcessHandle.current().pid());

  /** Closing any channel to a file drops this process's lock on it, so it is never opened twice. */
  private static final Set<Path> HELD = new HashSet<>();

  private final Path file;
  private final FileChannel channel;

  private ProjectLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Takes the lock without waiting, and creates {@code stateFolder} if it is missing. */
  public static ProjectLock acquire(Path stateFolder) {
    synchronized (HELD) {
      return attempt(stateFolder, RUN).orElseThrow(() -> busy(stateFolder));
    }
  }

  /** Takes the lock of that name in a folder, unless a command of any process holds it. */
  static Optional<ProjectLock> attempt(Path folder, String name) {
    try {
      Path file = Files.createDirectories(folder).toRealPath().resolve(name);
      synchronized (HELD) {
        return HELD.contains(file) ? Optional.empty() : lock(file);
      }
    } catch (IOException e) {
      throw RefineryException.failed(
          "Cannot lock " + folder + " (" + e + "). The project's folder must be writable.", e);
    }
  }

  private static Optional<ProjectLock> lock(Path file) throws IOException {
    FileChannel channel = FileChannel.open(file, CREATE, WRITE);
    try {
      if (channel.tryLock() == null) {
        channel.close();
        return Optional.empty();
      }
      channel.truncate(0).write(ByteBuffer.wrap(OWN_PID.getBytes(UTF_8)));
      HELD.add(file);
      return Optional.of(new ProjectLock(file, channel));
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private static RefineryException busy(Path stateFolder) {
    try {
      Path file = stateFolder.toRealPath().resolve(RUN);
      String pid = HELD.contains(file) ? OWN_PID : Files.readString(file).strip();
      return RefineryException.failed(
          "Another refinery run"
              + (pid.isEmpty() ? "" : " (pid " + pid + ")")
              + " is using this project. Wait for it to finish, or stop it with Ctrl-C.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    synchronized (HELD) {
      if (channel.isOpen()) {
        HELD.remove(file);
        try {
          channel.close();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }
}
