<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>refinery-stream-job</artifactId>
  <description>Phase 1: Kafka into raw, source and derived tables</description>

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
      <groupId>dev.refinery</groupId>
      <artifactId>lake-tables</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>sql-planning</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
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
                <include>dev.refinery:lake-tables</include>
                <include>dev.refinery:sql-planning</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
