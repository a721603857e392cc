package dev.refinery.workspace;

import dev.refinery.model.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Notices that the files from which a running project was read have been saved again. */
public final class ProjectWatch {
  private record Saved(long at, long bytes) {
    static Saved of(File file) {
      return new Saved(file.lastModified(), file.length());
    }
  }

  private final Path folder;
  private final Map<String, Saved> seen = new TreeMap<>();

  public ProjectWatch(Project project) throws IOException {
    folder = project.folder();
    Stream.concat(Stream.of(Project.FILE), ProjectFiles.besideYaml(project).stream())
        .forEach(name -> seen.put(name, now(name)));
  }

  /** The files that have changed since the last call. */
  public List<String> changed() {
    List<String> changed =
        seen.keySet().stream().filter(name -> !now(name).equals(seen.get(name))).toList();
    changed.forEach(name -> seen.put(name, now(name)));
    return changed;
  }

  private Saved now(String name) {
    return Saved.of(folder.resolve(name).toFile());
  }
}
