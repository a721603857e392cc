<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job; these rules are about meaning and size. -->
<module name="Checker">
  <module name="FileLength">
    <property name="max" value="500"/>
  </module>
  <!-- This package plugs into Iceberg's Parquet writer, whose own methods take the relocated types. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="IllegalImport"/>
    <property name="files" value="lake[\\/]parquet[\\/]"/>
    <property name="message" value="org\.apache\.iceberg\.shaded\.org\.apache\.parquet\."/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="IllegalImport">
      <!-- Relocated copies belong to the library that carries them. -->
      <property name="illegalPkgs" value="org.apache.flink.shaded, org.apache.iceberg.shaded, org.apache.iceberg.relocated, org.apache.hadoop.shaded"/>
    </module>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="ConstantName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="ParameterName"/>
    <module name="RecordComponentName"/>
    <module name="TypeName"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TodoComment">
      <property name="format" value="TO[D]O|FIX[M]E"/>
    </module>
  </module>
</module>
