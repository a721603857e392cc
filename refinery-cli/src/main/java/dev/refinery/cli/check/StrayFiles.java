package dev.refinery.cli.check;

import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the SQL files that lie where tables' do, but belong to no table. */
final class StrayFiles {
  private StrayFiles() {}

  static List<Advice> of(Project project) throws IOException {
    Set<String> used =
        project
            .allDefinitions()
            .map(DerivedTable::sql)
            .map(sql -> sql.place().file())
            .collect(Collectors.toSet());
    List<Advice> notes = new ArrayList<>();
    for (String name : List.of("tables", "consumers")) {
      Path folder = project.folder().resolve(name);
      if (Files.isDirectory(folder)) {
        try (Stream<Path> files = Files.walk(folder, 2)) {
          files
              .map(file -> project.folder().relativize(file).toString())
              .filter(file -> file.endsWith(".sql") && !used.contains(file))
              .sorted()
              .forEach(
                  file ->
                      notes.add(
                          AdviceCode.UNUSED_SQL.of(
                              file
                                  + " is not used. To build it, name its table in "
                                  + Project.FILE
                                  + ".")));
        }
      }
    }
    return notes;
  }
}
