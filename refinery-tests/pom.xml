<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>refinery-tests</artifactId>
  <description>End-to-end, fault and server tests. The main code is the servers that they start.</description>

  <dependencies>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3</artifactId>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <!-- Tests must run with the product's versions of these. -->
      <exclusions>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>consumer-sinks</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-batch</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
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
                <include>dev.refinery</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Those named *IT need the packaged jars, so each has a tag. -->
          <includes>
            <include>**/*Test.java</include>
            <include>**/*IT.java</include>
          </includes>
          <!-- A run waits about as long as it works, so one JVM leaves a core idle. -->
          <forkCount>2</forkCount>
          <!-- The longest are in chaos and cluster, and the short ones fill in behind them. -->
          <runOrder>alphabetical</runOrder>
          <systemPropertyVariables>
            <refinery.version>${project.version}</refinery.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <!-- These tests use the job jar or the archive. The others run while those are packed. -->
  <profiles>
    <profile>
      <id>servers</id>
      <dependencies>
        <dependency>
          <groupId>dev.refinery</groupId>
          <artifactId>refinery-dist</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>slow</id>
      <dependencies>
        <dependency>
          <groupId>dev.refinery</groupId>
          <artifactId>refinery-dist</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
