// Loads a .glb from Parkour with three.js. It works the same in a browser and in Node.

import { Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const KNOWN_VERSION = 2;

/** Gives the scene, its animations, the level's data, and the objects by their node ids. */
export async function loadLevel(arrayBuffer) {
  const { scene, animations } = await new GLTFLoader().parseAsync(arrayBuffer, "");
  scene.updateMatrixWorld(true);
  const nodes = new Map();
  let data;
  scene.traverse((object) => {
    data ??= object.userData.parkour_level;
    const own = object.userData.parkour_node;
    if (!own) return;
    nodes.set(own.id, object);
    object.visible = own.visible;
  });
  if (data?.version !== KNOWN_VERSION) {
    throw new Error(`The file has no Parkour data of version ${KNOWN_VERSION}. Export it again.`);
  }
  return { scene, animations, data, nodes };
}

/** The corners of every triangle that collides, in world space, three numbers to a corner. */
export function solidTriangles(scene) {
  const corners = [];
  scene.traverse((object) => {
    if (!object.isMesh || !collides(object)) return;
    const { index, attributes } = object.geometry;
    // A mirrored object's triangles wind the other way, and Recast would take floors for ceilings.
    const order = object.matrixWorld.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
    for (let first = 0; first < (index ?? attributes.position).count; first += 3) {
      for (const offset of order) {
        const vertex = index ? index.getX(first + offset) : first + offset;
        const corner = new Vector3().fromBufferAttribute(attributes.position, vertex);
        corners.push(...corner.applyMatrix4(object.matrixWorld));
      }
    }
  });
  return corners;
}

// three.js splits a mesh with several materials into children of its node.
function collides(object) {
  return object.userData.parkour_node?.collide ?? (object.parent ? collides(object.parent) : false);
}
