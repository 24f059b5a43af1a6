// node find-path.js LEVEL.glb X,Y,Z X,Y,Z
// Prints a report as JSON. Places are in glTF's axes: Blender's (x, y, z) is (x, z, -y).

import { readFile } from "node:fs/promises";
import validator from "gltf-validator";
import { Triangle, Vector3 } from "three";
import { loadLevel, solidTriangles } from "./level.js";
import { buildNavigation, holdAt, offMeshConnections } from "./navigation.js";

const [file, ...places] = process.argv.slice(2);
const [start, goal] = places.map((place) => place.split(",").map(Number));
if (![start, goal].every((place) => place?.length === 3 && place.every(Number.isFinite))) {
  console.error("Give a file and two places: node find-path.js level.glb 10,0,-1 34,10,-8");
  process.exit(2);
}

globalThis.self ??= globalThis; // three.js looks for a browser's, to load textures
const bytes = new Uint8Array(await readFile(file));
const { issues } = await validator.validateBytes(bytes);
const { scene, animations, data, nodes } = await loadLevel(bytes.buffer);
const corners = solidTriangles(scene);
const { settings } = data.character;
const connections = offMeshConnections(data);
const onFoot = await buildNavigation(corners, settings, []);
const withMoves = await buildNavigation(corners, settings, connections);

const strayEnds = data.traversal_links.flatMap((link) =>
  ["start", "end"]
    .filter((side) => !holdAt(link, side) && !onFoot.isOnTheMesh(link[`${side}_position`]))
    .map((side) => ({ move: link.move, [side]: link[`${side}_position`] })),
);

function distanceToTheLevel(position) {
  const [point, nearest, triangle] = [new Vector3(...position), new Vector3(), new Triangle()];
  let least = Infinity;
  for (let first = 0; first < corners.length; first += 9) {
    [triangle.a, triangle.b, triangle.c].forEach((each, i) => each.fromArray(corners, first + i * 3));
    const distance = triangle.closestPointToPoint(point, nearest).distanceTo(point);
    if (distance < least) least = distance; // a triangle with no area gives NaN
  }
  return least;
}

const report = {
  errors: issues.messages.filter((message) => message.severity === 0),
  pathOnFoot: onFoot.path(start, goal),
  pathWithMoves: withMoves.path(start, goal),
  connections: connections.length,
  strayEnds,
  furthestPoint: Math.max(0, ...data.points.map((point) => distanceToTheLevel(point.position))),
  tags: data.tags.map((row) => [row.tag, row.nodes.map((id) => nodes.get(id).name)]),
  animations: Object.fromEntries(animations.map((clip) => [clip.name, clip.duration])),
};
console.log(JSON.stringify(report));
