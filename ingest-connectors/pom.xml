<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>ingest-connectors</artifactId>
  <description>Files into Kafka</description>

  <dependencies>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>schema-registry</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <!-- Reads where FastCSV does not fit: it reports an unclosed quote, and each row's position. -->
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>2.20.0</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>local-stack</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes>
                <include>dev.refinery:refinery-model</include>
                <include>dev.refinery:schema-registry</include>
                <include>dev.refinery:local-stack:*:jar:test</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
