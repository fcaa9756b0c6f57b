<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>app</groupId>
  <artifactId>app</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <repositories>
    <repository>
      <id>tenure</id>
      <url>@REPOSITORY@</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>dev.tenure</groupId>
      <artifactId>tenure</artifactId>
      <version>@VERSION@</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <configuration>
          <minimizeJar>true</minimizeJar>
          <createDependencyReducedPom>false</createDependencyReducedPom>
        </configuration>
        <executions>
          <execution>
            <id>fat</id>
            <goals><goal>shade</goal></goals>
            <configuration><outputFile>target/fat.jar</outputFile></configuration>
          </execution>
          <!-- What not to do. It must fail with a message that says so. -->
          <execution>
            <id>relocated</id>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>target/relocated.jar</outputFile>
              <relocations>
                <relocation>
                  <pattern>dev.tenure</pattern>
                  <shadedPattern>app.shaded.dev.tenure</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
