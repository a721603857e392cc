package dev.refinery.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads the page in the Chromium that REFINERY_TEST_CHROMIUM names. */
@Tag("servers")
class StatusPageTest {
  /** All that a page is made of. */
  private static final Set<String> ELEMENTS =
      Set.of(
          ("html head meta title style body main header section article div span p h1 h2 h3 ul li a"
                  + " b pre table thead tbody tr th td figure figcaption svg g path rect text")
              .split(" "));

  @TempDir Path folder;

  @Test
  void markupInDataNamesRulesAndSqlIsShownAsText() throws Exception {
    Path page = folder.resolve("site/status.html");
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          sources:
            buyers: {files: buyers.jsonl, key: [name]}
            orders:
              files: orders/*.jsonl
              expect:
                plain: "note <> '</pre><script>document.title=1</script>' AND note <> '<u>rule</u>'"
              references: [{columns: [buyer], to: buyers}]
          tables:
            notes: {}
            later: {sql: "SELECT `<s>missing</s>` FROM orders"}
          profiles:
            secret: {registry: {url: "http://127.0.0.1:1", bearer.auth.token: open-sesame}}
          """);
      refinery.write(
          "tables/notes.sql",
          """
          -- </style></svg><iframe srcdoc="sql"></iframe> &lt; open-sesame
          SELECT note AS `" onclick="x`, `<img src=x onerror=alert(1)>` FROM orders
          """);
      refinery.write("buyers.jsonl", "{\"name\": \"Ann\"}\n");
      refinery.write(
          "orders/<em>file.jsonl",
          """
          {"note": "</pre><script>document.title=1</script>", "buyer": "<input autofocus>"}
          {"note": "fine", "buyer": "<marquee>key", "<img src=x onerror=alert(1)>": 1}
          """);
      assertThat(refinery.call("run").err()).contains("later waits for");
      assertThat(refinery.call("status", "--profile", "secret", "--html", page.toString()).err())
          .contains("Wrote");
    }

    String dom = load(page);

    List<String> tags =
        Pattern.compile("<[^/!][^>]*>").matcher(dom).results().map(MatchResult::group).toList();
    assertThat(tags)
        .map(tag -> tag.split("[<> ]")[1])
        .contains("svg", "rect", "pre")
        .isSubsetOf(ELEMENTS);
    assertThat(tags).noneMatch(tag -> tag.matches("(?s).* (on\\w+=|src=|style=|href=\"[^#]).*"));
    assertThat(dom)
        .contains(
            "<title>shop: status</title>",
            "{\"note\": \"&lt;/pre&gt;&lt;script&gt;document.title=1&lt;/script&gt;\", \"buyer\":"
                + " \"&lt;input autofocus&gt;\"}",
            "orders/&lt;em&gt;file.jsonl, row 1",
            "'&lt;u&gt;rule&lt;/u&gt;' is false",
            "such as &lt;marquee&gt;key",
            "<span>&lt;img src=x onerror=alert(1)&gt;</span>",
            "<span>\" onclick=\"x</span>",
            "the column \"&lt;s&gt;missing&lt;/s&gt;\"",
            "&lt;/style&gt;&lt;/svg&gt;&lt;iframe srcdoc=\"sql\"&gt;&lt;/iframe&gt; &amp;lt;"
                + " &lt;hidden&gt;")
        .doesNotContain("open-sesame");
    // The browser says so there when the policy refuses anything, such as the page's own styles.
    assertThat(folder.resolve("browser.log")).content().doesNotContain("Content Security Policy");
  }

  /** The elements that the browser made of the page, written out again. */
  private String load(Path page) throws Exception {
    Path dom = folder.resolve("dom.html");
    Path log = folder.resolve("browser.log");
    Process browser =
        new ProcessBuilder(
                System.getenv().getOrDefault("REFINERY_TEST_CHROMIUM", "chromium-headless-shell"),
                "--headless",
                // It does not start as root otherwise, and it opens only this test's own file.
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-breakpad",
                "--disable-sync",
                "--no-first-run",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--enable-logging=stderr",
                "--user-data-dir=" + folder.resolve("browser"),
                "--dump-dom",
                page.toUri().toString())
            .redirectOutput(dom.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(browser.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(browser.exitValue()).as(Files.readString(log)).isZero();
      return Files.readString(dom);
    } finally {
      browser.destroyForcibly();
    }
  }
}
