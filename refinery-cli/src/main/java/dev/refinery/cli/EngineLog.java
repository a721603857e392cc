package dev.refinery.cli;

import dev.refinery.model.Secrets;
import java.nio.file.Path;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.RollingFileAppender;
import org.apache.logging.log4j.core.appender.rolling.SizeBasedTriggeringPolicy;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.logging.log4j.core.pattern.RegexReplacement;

/** Sends the engines' logs to a file. */
final class EngineLog {
  private static final String NAME = "file";

  private EngineLog() {}

  static synchronized void close() {
    LoggerConfig root = LoggerContext.getContext(false).getConfiguration().getRootLogger();
    Appender appender = root.getAppenders().get(NAME);
    if (appender != null) {
      root.removeAppender(NAME);
      appender.stop();
    }
  }

  static synchronized void writeTo(Path file, Secrets secrets) {
    close();
    LoggerContext context = LoggerContext.getContext(false);
    LoggerConfig root = context.getConfiguration().getRootLogger();
    RollingFileAppender.Builder<?> builder = RollingFileAppender.newBuilder();
    builder.setName(NAME);
    builder.setConfiguration(context.getConfiguration());
    builder.setLayout(
        PatternLayout.newBuilder()
            .withPattern("%d %-5p %c{1} %m%n")
            .withRegexReplacement(
                RegexReplacement.createRegexReplacement(secrets.pattern(), Secrets.MASK))
            .build());
    builder.withFileName(file.toString());
    builder.withFilePattern(file.toString().replace("%", "%%") + ".%i");
    builder.withPolicy(SizeBasedTriggeringPolicy.createPolicy("20 MB"));
    builder.withCreateOnDemand(true);
    Appender appender = builder.build();
    appender.start();
    root.addAppender(appender, null, null);
    context.updateLoggers();
  }
}
