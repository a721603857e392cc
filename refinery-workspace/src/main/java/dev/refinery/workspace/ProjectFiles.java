package dev.refinery.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.WrittenProject;
import dev.refinery.sql.functions.UserFunctions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The files that define a project, without its data: what travels to a cluster. */
public final class ProjectFiles {

  private ProjectFiles() {}

  /** The paths of its SQL files and jars. */
  static Set<String> besideYaml(Project project) throws IOException {
    Set<String> names = new HashSet<>();
    project.allDefinitions().forEach(table -> names.add(table.sql().place().file()));
    UserFunctions.jarsIn(project).forEach(jar -> names.add("lib/" + jar.getFileName()));
    return names;
  }

  /** Their contents, by their paths in the project. */
  public static SortedMap<String, byte[]> of(Project project) throws IOException {
    SortedMap<String, byte[]> files = new TreeMap<>();
    for (String name : besideYaml(project)) {
      files.put(name, Files.readAllBytes(project.folder().resolve(name)));
    }
    WrittenProject written = new WrittenProject(project.folder(), project.profiles().keySet());
    files.put(Project.FILE, written.withoutOthersSecrets().getBytes(UTF_8));
    return files;
  }

  /** Writes them to a new temporary folder. */
  public static Path unpack(Map<String, byte[]> files) throws IOException {
    Path folder = Files.createTempDirectory("refinery-project");
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = folder.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.write(path, file.getValue());
    }
    return folder;
  }

  public static HashCode digest(Map<String, byte[]> files) {
    Hasher hasher = Hashing.sha256().newHasher();
    new TreeMap<>(files)
        .forEach(
            (name, bytes) -> hasher.putUnencodedChars(name).putInt(bytes.length).putBytes(bytes));
    return hasher.hash();
  }
}
