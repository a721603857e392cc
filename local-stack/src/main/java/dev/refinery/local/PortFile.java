package dev.refinery.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Remembers an embedded service's port, so that users' producers find the service again. */
public record PortFile(Path file) {

  /** The last port, or 0, which stands for any. */
  public int read() throws IOException {
    String last = Files.exists(file) ? Files.readString(file).strip() : "";
    return last.matches("[0-9]{4,5}") ? Integer.parseInt(last) : 0;
  }

  public void write(int port) throws IOException {
    Files.writeString(file, port + "\n");
  }
}
