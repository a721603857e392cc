<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>benchmarks</artifactId>
  <packaging>pom</packaging>
  <description>Refinery beside its peers. No module here uses the product's code.</description>

  <modules>
    <module>harness</module>
    <module>flink-peer</module>
    <module>spark-peer</module>
  </modules>

  <properties>
    <iceberg.version>1.12.0</iceberg.version>
    <paimon.version>1.3.0</paimon.version>
    <spark.version>4.1.4</spark.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.apache.iceberg</groupId>
        <artifactId>iceberg-flink-runtime-2.1</artifactId>
        <version>${iceberg.version}</version>
      </dependency>
      <!-- The jar holds all that it needs. -->
      <dependency>
        <groupId>org.apache.paimon</groupId>
        <artifactId>paimon-flink-2.1</artifactId>
        <version>${paimon.version}</version>
        <exclusions>
          <exclusion>
            <groupId>*</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Each module runs in a JVM of its own, from target/classes and target/lib. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
