package dev.refinery.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.refinery.servers.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Both ways to get Refinery run the example. Neither makes a class archive here, which takes as
 * long again; the tests of the checkout's launcher do.
 */
@Tag("slow")
class InstallingIT {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final String VERSION = System.getProperty("refinery.version");

  @TempDir Path folder;

  @Test
  void theArchiveRunsThroughALinkAndWritesNothingWhereItIsInstalled() throws Exception {
    String name = "refinery-" + VERSION;
    Files.createSymbolicLink(
        folder.resolve("archive.tar.gz"), HOME.resolve("refinery-dist/target/" + name + ".tar.gz"));
    String listing = "find 'my programs' -printf '%p %T@\\n' | sort";
    Shell.run(
        folder,
        """
        mkdir 'my programs' bin
        tar -xzf archive.tar.gz -C 'my programs'
        ln -s '../my programs/%1$s/bin/refinery' bin/refinery
        cp -r 'my programs/%1$s/examples/retail' shop
        touch not-a-folder
        """
            .formatted(name));
    String installed = Shell.run(folder, listing);
    assertThat(installed)
        .contains(
            "/refinery-job.jar ",
            "/LICENSE ",
            "/docs/",
            "/k8s/",
            "/benchmarks/README.md ",
            "/local-stack/compose.yaml ");

    String output =
        Shell.run(
            folder,
            """
            export PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/not-a-folder
            cd shop
            refinery --version
            refinery run
            """);

    assertThat(output).startsWith("refinery " + VERSION + "\n");
    assertTheExampleRan(output, folder.resolve("shop"));
    assertThat(Shell.run(folder, listing)).isEqualTo(installed);
  }

  @Test
  void aCloneBuildsItselfAndRuns() throws Exception {
    assumeTrue(Files.exists(HOME.resolve(".git")), "These sources are not a git repository");
    Shell.run(folder, "git clone --quiet --depth 1 \"%s\" clone".formatted(HOME.toUri()));
    Files.createSymbolicLink(
        folder.resolve("libraries"), Path.of(System.getProperty("localRepository")));

    String output =
        Shell.run(
            folder,
            """
            export MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$PWD/libraries"
            cd clone
            echo --offline >> .mvn/maven.config
            mkdir refinery-cli/target
            touch -d tomorrow refinery-cli/target/classes.jsa
            ./refinery run -p examples/retail
            """);

    assertTheExampleRan(output, folder.resolve("clone/examples/retail"));
    assertThat(folder.resolve("clone/refinery-dist/target")).doesNotExist();
  }

  private static void assertTheExampleRan(String output, Path project) {
    assertThat(output).containsPattern("shop_mart\\.fact_sales +[1-9]");
    assertThat(project.resolve(".refinery/mart.db")).isNotEmptyFile();
    assertThat(project.resolve("export/partner_sales/manifest.json")).isNotEmptyFile();
  }
}
