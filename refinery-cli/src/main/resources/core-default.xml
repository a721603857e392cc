<?xml version="1.0"?>
<!--
  Stands in for Hadoop's file of this name. Iceberg makes a new Hadoop configuration for every Parquet
  file that it writes, and parsing the real defaults each time took a quarter of a busy job's CPU.
-->
<configuration/>
