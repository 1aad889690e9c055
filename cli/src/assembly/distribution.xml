<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>distribution</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <!-- Modes are spelled out so that any user can run it, whatever the builder's umask. -->
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </dependencySet>
  </dependencySets>

  <files>
    <file>
      <source>${project.basedir}/../bin/tokentail</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/tokentail.bash</source>
      <outputDirectory>completion</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/native</directory>
      <outputDirectory>native</outputDirectory>
      <includes>
        <include>**/*.so</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>docs/**</include>
        <include>examples/**</include>
        <include>grafana-dashboards/alerts/rules.yml</include>
        <include>grafana-dashboards/alerts/grafana-rules.yml</include>
        <include>grafana-dashboards/alerts/backtest.py</include>
        <include>grafana-dashboards/dashboards/**</include>
        <include>grafana-dashboards/provisioning/**</include>
      </includes>
      <excludes>
        <!-- It builds the image from a clone. -->
        <exclude>examples/compose/compose.yml</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
