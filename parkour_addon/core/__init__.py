"""The simulation. It never imports `bpy`, and works in metres, seconds and radians."""
