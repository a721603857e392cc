package dev.refinery.cli.status.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.google.common.html.HtmlEscapers;
import com.google.common.io.Resources;
import dev.refinery.model.Printable;
import java.io.IOException;
import java.util.Base64;
import java.util.stream.Stream;

/**
 * An element of HTML or SVG. Text and attributes' values enter only through {@link #escape}, and
 * nothing here takes ready markup, so no data can become an element.
 */
final class Markup {
  private final String tag;
  private final StringBuilder attributes = new StringBuilder();
  private final StringBuilder content = new StringBuilder();

  private Markup(String tag) {
    this.tag = tag;
  }

  static Markup of(String tag) {
    return new Markup(tag);
  }

  static Markup of(String tag, String classes) {
    return new Markup(tag).with("class", classes);
  }

  Markup with(String attribute, Object value) {
    attributes
        .append(' ')
        .append(attribute)
        .append("=\"")
        .append(escape(value.toString()))
        .append('"');
    return this;
  }

  Markup text(String text) {
    content.append(escape(text));
    return this;
  }

  /** Takes the children as they are now. */
  Markup add(Markup... children) {
    return add(Stream.of(children));
  }

  Markup add(Stream<Markup> children) {
    children.forEachOrdered(child -> content.append(child.html()));
    return this;
  }

  /** A page with this as its body. Its policy allows the style sheet, and nothing else. */
  String asDocument(String title) throws IOException {
    // A browser hashes the sheet with its line ends as one character.
    String style =
        Resources.toString(Resources.getResource(Markup.class, "status.css"), UTF_8)
            .replace("\r", "");
    String hash =
        Base64.getEncoder().encodeToString(Hashing.sha256().hashString(style, UTF_8).asBytes());
    return """
    <!DOCTYPE html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>%s</title>
    <style>%s</style>
    </head>
    %s
    </html>
    """
        .formatted(hash, escape(title), style, html());
  }

  private String html() {
    return "<" + tag + attributes + ">" + content + "</" + tag + ">";
  }

  private static String escape(String text) {
    String visible = text.replace("\t", "    ").lines().map(Printable::of).collect(joining("\n"));
    return HtmlEscapers.htmlEscaper().escape(visible);
  }
}
