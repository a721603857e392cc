package dev.refinery.model.yaml;

import dev.refinery.model.Project;
import dev.refinery.model.SecretSigns;
import dev.refinery.model.Secrets;
import dev.refinery.model.Spelling;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * The parts of a project file that a message must not show. It goes by the text alone, since the
 * file may be misspelt or not be YAML, and hides too much rather than too little.
 */
final class WrittenSecrets {
  private static final Pattern ADDRESS_KEY = Pattern.compile("(?i)ur[il]$");
  private static final Pattern SECRET_TEXT =
      Pattern.compile("(?i)://.*@|(?:" + SecretSigns.WORDS + ")\\w*[\\s:=]+\\S");
  private static final Pattern NEAR_SECRETS =
      Pattern.compile("(?i)" + SecretSigns.WORDS + "|ur[il]\\b|://|profiles");
  private static final Pattern VARIABLE_ALONE = Pattern.compile("\\$\\{\\w+}");
  private static final Pattern AFTER_KEY =
      Pattern.compile("(?m)^[ \\t-]*+(?:[\\w.-]++:(?!\\S))?+[ \\t]*+(.+)");

  /** Beneath these, values are for other systems. */
  private static final List<String> CONNECTIONS = List.of("postgres", "to");

  private static final Set<String> HARMLESS =
      Set.of("type", "format", "mode", "path", "escape_formulas", "schema", "table", "slot");
  private static final Set<String> OF_SQL =
      Set.of("sql", "delete_when", "expect", "versions", "columns", "functions");

  /** An open list or mapping. */
  private static final class Level {
    final boolean mapping;
    boolean awaitsKey;
    String key = "";

    Level(boolean mapping) {
      this.mapping = mapping;
      awaitsKey = mapping;
    }
  }

  private final BitSet hidden = new BitSet();
  private final List<String> values = new ArrayList<>();
  private final List<Level> levels = new ArrayList<>(List.of(new Level(false)));
  private int parsed;

  WrittenSecrets(String text) {
    hide(text);
    // A variable's name is no secret, and is what a message about it has to point at.
    Matcher variable = VARIABLE_ALONE.matcher(text);
    int offset = 0;
    int index = 0;
    while (variable.find()) {
      index += text.codePointCount(offset, variable.start());
      offset = variable.start();
      hidden.clear(index, index + variable.group().length());
    }
  }

  private void hide(String text) {
    try {
      for (Event event : new Parse(ProjectYaml.settings(Project.FILE, text)).parseString(text)) {
        take(event);
        if (levels.size() > ProjectYaml.DEPTH_MAX) {
          hideUnparsed(text);
          return;
        }
      }
    } catch (YamlEngineException e) {
      hideUnparsed(text);
    }
  }

  /** Whether the code point at this index of the file is hidden. */
  boolean hides(int index) {
    return hidden.get(index);
  }

  /** For a message that quotes a value which stands in the wrong place. */
  String hideIn(String message) {
    String shown = message;
    for (String value : values) {
      shown = shown.replace("\"" + value + "\"", "\"" + Secrets.MASK + "\"");
      shown = shown.replace("alias " + value, "alias " + Secrets.MASK);
    }
    return shown;
  }

  private void take(Event event) {
    parsed = event.getEndMark().orElseThrow().getIndex();
    if (event instanceof CollectionStartEvent) {
      levels.add(new Level(event instanceof MappingStartEvent));
    } else if (event instanceof CollectionEndEvent) {
      levels.remove(levels.size() - 1);
      pass("");
    } else if (event instanceof ScalarEvent scalar) {
      take(event, scalar.getValue());
    } else if (event instanceof AliasEvent alias) {
      take(event, alias.getAlias().getValue());
    }
  }

  private void take(Event event, String value) {
    List<String> keys = keys();
    boolean isValue = !levels.get(levels.size() - 1).awaitsKey && !keys.isEmpty();
    boolean secret =
        SECRET_TEXT.matcher(value).find() || (isValue && mayHoldSecret(keys.get(keys.size() - 1)));
    if ((secret || (isValue && isForOtherSystem(keys)))
        && !isSql(keys)
        && !VARIABLE_ALONE.matcher(value).matches()) {
      hidden.set(event.getStartMark().orElseThrow().getIndex(), parsed);
      if (secret && value.length() >= Secrets.SHORTEST) {
        values.add(value);
      }
    }
    pass(value);
  }

  /** Here, a plain {@code key} is a table's. In a profile, its value is hidden like any other. */
  private static boolean mayHoldSecret(String key) {
    return (SecretSigns.mayBeSecretKey(key) && !key.equalsIgnoreCase("key"))
        || ADDRESS_KEY.matcher(key).find();
  }

  private void pass(String text) {
    Level level = levels.get(levels.size() - 1);
    level.key = level.awaitsKey ? text : "";
    level.awaitsKey = level.mapping && !level.awaitsKey;
  }

  private List<String> keys() {
    return levels.stream().map(level -> level.key).filter(key -> !key.isEmpty()).toList();
  }

  private static boolean isSql(List<String> keys) {
    return !isProfile(keys) && keys.stream().anyMatch(OF_SQL::contains);
  }

  private static boolean isProfile(List<String> keys) {
    return !keys.isEmpty() && !Spelling.near(keys.get(0), List.of("profiles")).isEmpty();
  }

  private static boolean isForOtherSystem(List<String> keys) {
    return !keys.isEmpty()
        && !HARMLESS.contains(keys.get(keys.size() - 1))
        && (isProfile(keys)
            || keys.subList(0, keys.size() - 1).stream()
                .anyMatch(key -> !Spelling.near(key, CONNECTIONS).isEmpty()));
  }

  /** Past a syntax error, only keys are shown from the first line that may be about a secret. */
  private void hideUnparsed(String text) {
    int end = text.offsetByCodePoints(0, parsed);
    int start = text.lastIndexOf('\n', end - 1) + 1;
    if (!isProfile(keys()) && keys().stream().noneMatch(CONNECTIONS::contains)) {
      Matcher near = NEAR_SECRETS.matcher(text);
      if (!near.find(start)) {
        return;
      }
      start = text.lastIndexOf('\n', near.start()) + 1;
    }
    Matcher rest = AFTER_KEY.matcher(text).region(start, text.length());
    int offset = 0;
    int index = 0;
    while (rest.find()) {
      int from = Math.min(Math.max(end, rest.start(1)), rest.end());
      index += text.codePointCount(offset, from);
      offset = from;
      hidden.set(index, index + text.codePointCount(from, rest.end()));
    }
  }
}
