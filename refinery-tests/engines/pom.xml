<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- It has no parent, because the product's versions of libraries would replace the engines' own. -->
  <groupId>dev.refinery</groupId>
  <artifactId>engines</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>Other engines, for tests. The product's build neither needs nor downloads them.</description>

  <modules>
    <module>spark</module>
    <module>trino</module>
    <module>trino-iceberg</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <jars>${project.build.directory}/lib</jars>
    <sqlite.version>3.53.4.0</sqlite.version>
    <trino.version>483</trino.version>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${jars}</outputDirectory>
              <!-- Some of Trino's libraries differ only in their group. -->
              <prependGroupId>true</prependGroupId>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
