<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>refinery-runtime</artifactId>
  <description>The operators that phase 1 and consumers share, and the identity of jobs</description>

  <dependencies>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-rows</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>lake-tables</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>sql-planning</artifactId>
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
