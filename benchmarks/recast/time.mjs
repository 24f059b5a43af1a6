// Times Recast's whole build of one navigation mesh, and prints the seconds of each build as JSON.
// Its argument is a JSON file with the triangles (Y up), the cell size and the agent, in metres.
import { readFileSync } from "node:fs";
import { init } from "recast-navigation";
import { generateSoloNavMesh } from "recast-navigation/generators";

const { corners, cell, agent, repeats } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const positions = Float32Array.from(corners);
const indices = Uint32Array.from({ length: positions.length / 3 }, (_, index) => index);
const settings = {
  cs: cell,
  ch: cell,
  walkableSlopeAngle: agent.slope,
  walkableHeight: Math.round(agent.height / cell),
  walkableClimb: Math.round(agent.step / cell),
  walkableRadius: Math.round(agent.radius / cell),
};

await init();
const seconds = [];
for (let run = 0; run < repeats; run++) {
  const start = performance.now();
  const { success, navMesh, error } = generateSoloNavMesh(positions, indices, settings);
  seconds.push((performance.now() - start) / 1000);
  if (!success) throw new Error(`Recast built no mesh: ${error}`);
  navMesh.destroy();
}
console.log(JSON.stringify(seconds));
