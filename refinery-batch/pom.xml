<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>refinery-batch</artifactId>
  <description>The batch evaluator, behind verify, query and test</description>

  <dependencies>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-workspace</artifactId>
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
                <include>dev.refinery:refinery-rows</include>
                <include>dev.refinery:schema-registry</include>
                <include>dev.refinery:ingest-connectors</include>
                <include>dev.refinery:lake-tables</include>
                <include>dev.refinery:sql-planning</include>
                <include>dev.refinery:refinery-runtime</include>
                <include>dev.refinery:refinery-stream-job</include>
                <include>dev.refinery:consumer-sinks</include>
                <include>dev.refinery:local-stack</include>
                <include>dev.refinery:refinery-workspace</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- refinery-tests uses SharedRpcLoader too. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
