package dev.refinery.k8s;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;

/** Writes resources. kubectl reads YAML 1.1, in which more words and digits are not text. */
final class Yaml extends StandardRepresenter {
  private static final DumpSettings SETTINGS =
      DumpSettings.builder()
          .setDefaultFlowStyle(FlowStyle.BLOCK)
          .setExplicitStart(true)
          .setSplitLines(false)
          .build();
  private static final Pattern PLAIN =
      Pattern.compile("(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z/][\\w./:-]*");

  private Yaml() {
    super(SETTINGS);
    representers.put(
        String.class, data -> representScalar(Tag.STR, (String) data, style((String) data)));
  }

  private static ScalarStyle style(String text) {
    if (text.contains("\n")) {
      return ScalarStyle.LITERAL;
    }
    return PLAIN.matcher(text).matches() ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED;
  }

  static String write(List<ImmutableMap<String, Object>> resources) {
    return new Dump(SETTINGS, new Yaml()).dumpAllToString(resources.iterator());
  }
}
