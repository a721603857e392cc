package dev.refinery.cli;

import java.util.Objects;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.iceberg.IcebergBuild;
import picocli.CommandLine.IVersionProvider;

/** What {@code --version} prints. */
final class VersionText implements IVersionProvider {
  @Override
  public String[] getVersion() {
    String own = VersionText.class.getPackage().getImplementationVersion();
    return new String[] {
      "refinery " + Objects.requireNonNullElse(own, "(not packaged)"),
      "Flink %s, Iceberg %s, Java %s"
          .formatted(
              EnvironmentInformation.getVersion(),
              IcebergBuild.version(),
              System.getProperty("java.version"))
    };
  }
}
