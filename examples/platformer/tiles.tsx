<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="32" columns="8">
 <image source="tiles.png" width="128" height="64"/>
 <tile id="2">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0">
    <polygon points="0,16 16,0 16,16"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="3">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0">
    <polygon points="0,0 16,16 0,16"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="6" type="one_way">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="16" height="5"/>
  </objectgroup>
 </tile>
 <tile id="7" type="ladder">
  <objectgroup draworder="index">
   <object id="1" x="2" y="0" width="12" height="16"/>
  </objectgroup>
 </tile>
 <tile id="8" type="coin">
  <properties>
   <property name="sensor" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="3" y="2" width="10" height="12"/>
  </objectgroup>
  <animation>
   <frame tileid="8" duration="140"/>
   <frame tileid="9" duration="140"/>
   <frame tileid="10" duration="140"/>
   <frame tileid="11" duration="140"/>
  </animation>
 </tile>
 <tile id="12" type="hazard">
  <properties>
   <property name="damage" type="int" value="1"/>
   <property name="sensor" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="1" y="10" width="14" height="6"/>
  </objectgroup>
 </tile>
 <tile id="16" type="beetle">
  <objectgroup draworder="index">
   <object id="1" x="1" y="8" width="14" height="8"/>
  </objectgroup>
  <animation>
   <frame tileid="16" duration="200"/>
   <frame tileid="17" duration="200"/>
  </animation>
 </tile>
 <tile id="18" type="fox">
  <objectgroup draworder="index">
   <object id="1" x="2" y="6" width="12" height="10"/>
  </objectgroup>
  <animation>
   <frame tileid="18" duration="140"/>
   <frame tileid="19" duration="140"/>
  </animation>
 </tile>
 <tile id="20" type="bat">
  <properties>
   <property name="sensor" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="3" y="5" width="10" height="6"/>
  </objectgroup>
  <animation>
   <frame tileid="20" duration="140"/>
   <frame tileid="21" duration="140"/>
  </animation>
 </tile>
 <tile id="22" type="goal">
  <properties>
   <property name="sensor" type="bool" value="true"/>
  </properties>
  <animation>
   <frame tileid="22" duration="300"/>
   <frame tileid="23" duration="300"/>
  </animation>
 </tile>
 <tile id="24" type="player">
  <objectgroup draworder="index">
   <object id="1" x="3" y="2" width="10" height="14"/>
  </objectgroup>
 </tile>
 <tile id="29">
  <animation>
   <frame tileid="29" duration="400"/>
   <frame tileid="30" duration="400"/>
  </animation>
 </tile>
</tileset>
