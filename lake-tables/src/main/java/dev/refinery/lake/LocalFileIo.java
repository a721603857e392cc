package dev.refinery.lake;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Local files without Hadoop's file system, which forks a {@code chmod} for each one. */
public final class LocalFileIo implements DelegateFileIO {
  static final String SCHEME = "file://";
  private static final long serialVersionUID = 1L;

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, Files.localInput(path(location).toFile()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(location);
  }

  @Override
  public void deleteFile(String location) {
    try {
      java.nio.file.Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  /** The prefix must be a folder. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    List<FileInfo> files = new ArrayList<>();
    for (File file :
        com.google.common.io.Files.fileTraverser().breadthFirst(path(prefix).toFile())) {
      // A file that has just been deleted has the time 0, and must not look old for that.
      long modified = file.lastModified();
      if (file.isFile() && modified > 0) {
        files.add(new FileInfo(SCHEME + file, file.length(), modified));
      }
    }
    return files;
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  /** Other engines write the same place as {@code file:/a}, {@code file:///a} or {@code /a}. */
  private static Path path(String location) {
    return Path.of(location.startsWith("file:") ? location.substring("file:".length()) : location);
  }

  /** Keeps the location as it was spelt, since position deletes match files by that text. */
  private record Input(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  /** The catalog syncs its pointer to a file, so after a power loss the file must be there too. */
  private static final class Durable extends PositionOutputStream {
    private final PositionOutputStream out;
    private final Path file;
    private boolean closed;

    Durable(PositionOutputStream out, Path file) {
      this.out = out;
      this.file = file;
    }

    @Override
    public long getPos() throws IOException {
      return out.getPos();
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      out.close();
      if (!closed) {
        closed = true;
        // Not a channel, which would fail on a thread that a stopping job has interrupted.
        try (FileOutputStream written = new FileOutputStream(file.toFile(), true)) {
          written.getFD().sync();
        }
      }
    }
  }

  private record Output(String location) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return new Durable(file().create(), path(location));
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new Durable(file().createOrOverwrite(), path(location));
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location, file().toInputFile());
    }

    private OutputFile file() {
      try {
        // Iceberg's own mkdirs fails when two writers race to create the folder.
        java.nio.file.Files.createDirectories(path(location).getParent());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return Files.localOutput(path(location).toFile());
    }
  }
}
