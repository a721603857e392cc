<?xml version="1.0"?>
<!-- Empty for the same reason as core-default.xml. -->
<configuration/>
