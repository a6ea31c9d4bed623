<?xml version="1.0"?>
<project name="decoy">
  <!-- A decoy target. -->
  <target depends="decoy" name="compile">
    <decoy>decoy</decoy>
  </target>
  <bean id="mailer" class="decoy"/>
  <dependencies>
    <dependency id="decoy"/>
  </dependencies>
  <clean/>
</project>
