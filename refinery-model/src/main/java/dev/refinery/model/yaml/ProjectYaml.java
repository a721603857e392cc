package dev.refinery.model.yaml;

import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * Parses the project file or a test into nodes, which keep their lines and their scalars' spelling.
 */
final class ProjectYaml {
  static final int DEPTH_MAX = 20;
  private static final int ALIASES_MAX = 100;

  private ProjectYaml() {}

  static LoadSettings settings(String file, String text) {
    return LoadSettings.builder()
        .setLabel(file)
        .setMaxAliasesForCollections(ALIASES_MAX)
        // With one buffer, no surrogate pair falls across a buffer's end.
        .setBufferSize(text.length() + 1)
        .build();
  }

  static Node parse(String file, String text) {
    LoadSettings settings = settings(file, text);
    try {
      checkLimits(new Parse(settings).parseString(text));
      return new Compose(settings)
          .composeString(text)
          .orElseThrow(
              () ->
                  RefineryException.invalid(
                      new Place(file, 1), "the file is empty. It needs \"name\" and \"sources\"."));
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(e, text);
    } catch (YamlEngineException e) {
      throw RefineryException.invalid(file + ": not valid YAML: " + e.getMessage());
    }
  }

  static Place place(Optional<Mark> mark) {
    return new Place(
        mark.map(Mark::getName).orElse(Project.FILE),
        mark.map(Mark::getLine).orElse(0) + 1,
        mark.map(Mark::getColumn).orElse(0) + 1);
  }

  /** Runs on events, because composing nodes recurses once for each level. */
  private static void checkLimits(Iterable<Event> events) {
    int depth = 0;
    int aliases = 0;
    for (Event event : events) {
      if (event instanceof CollectionStartEvent && ++depth > DEPTH_MAX) {
        throw RefineryException.invalid(
            place(event.getStartMark()), "nested deeper than the limit of " + DEPTH_MAX + ".");
      } else if (event instanceof CollectionEndEvent) {
        depth--;
      } else if (event instanceof AliasEvent && ++aliases > ALIASES_MAX) {
        throw RefineryException.invalid(
            place(event.getStartMark()), "more aliases than the limit of " + ALIASES_MAX + ".");
      }
    }
  }

  /** Leaves out the parser's excerpt of the line, which may hold a password. */
  private static RefineryException syntaxError(MarkedYamlEngineException error, String text) {
    Place place = place(error.getProblemMark());
    Place opened = place(error.getContextMark().or(error::getProblemMark));
    String context =
        opened.line() == place.line()
            ? ""
            : " (" + error.getContext() + " from line " + opened.line() + ")";
    // The file's end may lie behind its last line.
    List<String> lines =
        Stream.concat(text.lines(), Stream.generate(() -> "")).limit(place.line()).toList();
    String hint = hint(lines, opened.line());

    return RefineryException.invalid(
        place, "not valid YAML: " + error.getProblem() + context + "." + hint);
  }

  /** The problem is on the last of these lines, in something that opened on line {@code opened}. */
  private static String hint(List<String> lines, int opened) {
    String line = lines.get(lines.size() - 1);
    String above = lines.size() < 2 ? "" : lines.get(lines.size() - 2);
    if (line.contains("${")) {
      return " Inside { } and [ ], put \"${NAME}\" in quotes.";
    } else if (line.matches("[^`\"']*: +`.*")) {
      return " Put a value that starts with a backtick in quotes, as in \"`Unit Price` > 0\".";
    } else if (line.matches("[^`\"']*: +\"[^\"]*\" +[^\\s#,:}\\]].*")) {
      return " In SQL, a name goes in backticks. Put the whole value in quotes, as in \"`Unit"
          + " Price` > 0\".";
    } else if (line.contains("\t")) {
      return " Indent with spaces.";
    } else if (opened <= lines.size()
        && lines.get(opened - 1).matches(".*[\\[{][^\\]}]* #.*[\\]}].*")) {
      return " A # after a space starts a comment, so put the name that has it in quotes.";
    } else if (above.matches("\\s*files: *[^\\s{#].*")
        && FileInputReader.KEYS.stream().anyMatch(key -> line.strip().startsWith(key + ":"))) {
      return " To give \"files\" settings, put its path beside them, as in files: {path:"
          + " data/*.csv, bad_records: reject}.";
    }
    return " Line it up with the keys beside it, close each bracket and quote, and put a value that"
        + " has \": \" in quotes.";
  }
}
