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
import java.util.Set;

/** Keeps a second run off a project. The system frees the lock however its holder ends. */
public final class ProjectLock implements AutoCloseable {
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
    try {
      Path file = Files.createDirectories(stateFolder).toRealPath().resolve("run.lock");
      synchronized (HELD) {
        ProjectLock lock = lock(file);
        HELD.add(file);
        return lock;
      }
    } catch (IOException e) {
      throw RefineryException.failed(
          "Cannot lock " + stateFolder + " (" + e + "). The project's folder must be writable.", e);
    }
  }

  private static ProjectLock lock(Path file) throws IOException {
    String ownPid = Long.toString(ProcessHandle.current().pid());
    if (HELD.contains(file)) {
      throw busy(ownPid);
    }
    FileChannel channel = FileChannel.open(file, CREATE, WRITE);
    try {
      if (channel.tryLock() == null) {
        throw busy(Files.readString(file).strip());
      }
      channel.truncate(0).write(ByteBuffer.wrap(ownPid.getBytes(UTF_8)));
      return new ProjectLock(file, channel);
    } catch (IOException | RefineryException e) {
      channel.close();
      throw e;
    }
  }

  private static RefineryException busy(String pid) {
    return RefineryException.failed(
        "Another refinery run"
            + (pid.isEmpty() ? "" : " (pid " + pid + ")")
            + " is using this project. Wait for it to finish, or stop it with Ctrl-C.");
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
