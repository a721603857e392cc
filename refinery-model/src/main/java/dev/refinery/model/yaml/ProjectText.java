package dev.refinery.model.yaml;

import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a project's YAML and SQL files. */
final class ProjectText {
  private static final int BYTES_MAX = 1 << 20;

  private ProjectText() {}

  /** The real path of a folder that has a project file. */
  static Path locate(Path folder) {
    if (!Files.isRegularFile(folder.resolve(Project.FILE))) {
      throw RefineryException.invalid(
          "There is no %s in %s. Name the project's folder with -p."
              .formatted(Project.FILE, folder.toAbsolutePath().normalize()));
    }
    try {
      return folder.toRealPath();
    } catch (IOException e) {
      throw RefineryException.invalid("The folder " + folder + " cannot be read: " + e);
    }
  }

  static String read(Path folder, String file) {
    Path path = folder.resolve(file);
    try {
      if (Files.size(path) > BYTES_MAX) {
        throw RefineryException.invalid(file + " is larger than the limit of 1 MB.");
      }
      return Files.readString(path).replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw RefineryException.invalid(file + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw RefineryException.invalid(file + " cannot be read: " + e);
    }
  }
}
