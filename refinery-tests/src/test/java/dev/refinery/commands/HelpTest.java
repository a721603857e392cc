package dev.refinery.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.refinery.cli.Main;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.testing.ShellWords;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
  /** The arguments of a call, up to a redirection, a pipe or the end of a substitution. */
  private static final Pattern CALL = Pattern.compile("refinery ((?:\"[^\"]*\"|[^\"|>)&#])*)");

  static Set<String> commands() {
    return parser().getSubcommands().keySet();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void helpEndsWithExamplesThatParse(String command) {
    String help = call(command, "--help");
    List<String> examples = help.lines().dropWhile(it -> !it.equals("Examples:")).skip(1).toList();

    assertThat(examples).anyMatch(example -> example.contains("refinery " + command));
    for (String example : examples) {
      assertThat(example).startsWith("  ").containsPattern(CALL);
      String arguments = CALL.matcher(example).results().findFirst().orElseThrow().group(1);
      assertThatCode(() -> parser().parseArgs(ShellWords.of(arguments)))
          .as(example)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void theVersionNamesTheEngines() {
    assertThat(call("--version"))
        .matches("refinery .+\\RFlink 2\\.[0-9.]+, Iceberg 1\\.[0-9.]+, Java [0-9].*\\R");
  }

  @Test
  void bashCompletesCommandsAndOptions(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("script"), call("completion"));
    String typing =
        """
        source ./script
        press_tab() {
          COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
          _complete_refinery
          echo "${COMPREPLY[*]}"
        }
        press_tab refinery reb
        press_tab refinery run --fo
        """;
    Process bash = new ProcessBuilder("bash", "-c", typing).directory(folder.toFile()).start();

    assertThat(bash.inputReader(UTF_8).lines()).containsExactly("rebuild", "--follow");
  }

  private static CommandLine parser() {
    return Main.commands(new Terminal(Writer.nullWriter(), Writer.nullWriter(), Map.of()));
  }

  private static String call(String... arguments) {
    StringWriter out = new StringWriter();
    assertThat(Main.execute(new Terminal(out, Writer.nullWriter(), Map.of()), arguments)).isZero();
    return out.toString();
  }
}
