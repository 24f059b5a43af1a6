// Builds a Recast navmesh for the level's character, with Parkour's moves as off-mesh connections.

import { NavMeshQuery, init } from "@recast-navigation/core";
import { generateSoloNavMesh } from "@recast-navigation/generators";

// In metres.
const CELL = 0.1;
const CELL_HEIGHT = 0.05;
const SNAP = { x: CELL, y: 0.4, z: CELL }; // how far from the navmesh a place still counts as on it
const SAME_PERCH = 1.0; // a character steps this far between two moves on a narrow top

const asPoint = ([x, y, z]) => ({ x, y, z });
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

export async function buildNavigation(corners, settings, connections) {
  await init();
  const { navMesh, error } = generateSoloNavMesh(
    corners,
    Array.from({ length: corners.length / 3 }, (_, index) => index),
    {
      cs: CELL,
      ch: CELL_HEIGHT,
      walkableRadius: Math.ceil(settings.capsule_radius / CELL - 1e-3),
      walkableHeight: Math.ceil(settings.capsule_height / CELL_HEIGHT),
      walkableClimb: Math.floor(settings.step_height / CELL_HEIGHT),
      walkableSlopeAngle: (settings.slope_limit * 180) / Math.PI,
      minRegionArea: 2,
      maxSimplificationError: 1.0,
      offMeshConnections: connections.map(({ start, end }) => ({
        startPosition: asPoint(start),
        endPosition: asPoint(end),
        radius: CELL,
        bidirectional: false,
      })),
    },
  );
  if (!navMesh) throw new Error(`Recast built no navmesh: ${error}`);
  const query = new NavMeshQuery(navMesh, { maxNodes: 65535 });
  const nearest = (place) => query.findNearestPoly(asPoint(place), { halfExtents: SNAP });
  return {
    isOnTheMesh: (place) => nearest(place).nearestRef !== 0,
    /** The corners of the way, or null if there is none. Detour would give the nearest miss. */
    path(start, goal) {
      const { path } = query.computePath(asPoint(start), asPoint(goal), { halfExtents: SNAP });
      const corners = path.map(({ x, y, z }) => [x, y, z]);
      return corners.length && distance(corners.at(-1), goal) < SNAP.y ? corners : null;
    },
  };
}

/** What holds one end of a traversal link: a climb point, a rail, a perch, or null for the mesh. */
export function holdAt(link, side) {
  return link[`${side}_point`] ?? link[`${side}_rail`] ?? (link[`${side}_perch`] ? "perch" : null);
}

/**
 * A connection must begin and end on the navmesh. So each link that leaves the mesh is followed,
 * over climb points, rails and perches, to the links that come back to it.
 */
export function offMeshConnections(data) {
  const leaving = new Map(); // by climb point or rail
  const add = (hold, step) => leaving.set(hold, [...(leaving.get(hold) ?? []), step]);
  for (const { source, target, two_way } of data.links) {
    add(source, { end_point: target, move: "Climb" });
    if (two_way) add(target, { end_point: source, move: "Climb" });
  }
  for (const link of data.traversal_links) add(holdAt(link, "start"), link);

  function following(link) {
    const next = leaving.get(holdAt(link, "end")) ?? [];
    const isNear = (other) => distance(other.start_position, link.end_position) < SAME_PERCH;
    return link.end_perch ? next.filter(isNear) : next;
  }

  // Many ways over one wall join the same two places, and one of them is enough.
  const connections = new Map();
  for (const first of leaving.get(null) ?? []) {
    const moves = new Map([[first, [first.move]]]);
    for (const [link, made] of moves) {
      if (holdAt(link, "end") === null) {
        const [start, end] = [first.start_position, link.end_position];
        const cell = holdAt(first, "end") === null ? 1 : 4;
        const key = [...start, ...end].map((value, i) => Math.round(value / (i % 3 === 1 ? 1 : cell)));
        if (!connections.has(`${key}`)) connections.set(`${key}`, { start, end, moves: made });
        continue;
      }
      for (const next of following(link)) {
        if (!moves.has(next)) moves.set(next, [...made, next.move]);
      }
    }
  }
  return [...connections.values()];
}
