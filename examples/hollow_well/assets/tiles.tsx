<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="128" columns="16">
 <image source="tiles.png" width="256" height="128"/>
</tileset>
