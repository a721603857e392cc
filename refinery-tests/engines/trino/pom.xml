<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>engines</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>trino</artifactId>
  <packaging>pom</packaging>
  <description>Trino's server</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.trino</groupId>
        <artifactId>trino-root</artifactId>
        <version>${trino.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-main</artifactId>
      <version>${trino.version}</version>
    </dependency>
  </dependencies>
</project>
