import { expect, test } from "vitest";
import { isOwnMessage, markersIn, newRequestMarker, openingMarker, resultMarker } from "./markers";

test("markers are found whole, also inside a JSON request", () => {
  const markers = [resultMarker("t12"), openingMarker("c-1"), newRequestMarker()];
  expect(markersIn(JSON.stringify({ prompt: markers.join("\n") }))).toEqual(markers);
});

test("markers are found where a composer has escaped them as Markdown", () => {
  const markers = [resultMarker("t_1"), openingMarker("c-1")];
  const escaped = markers.join("\n").replace(/[[\]_-]/g, "\\$&");
  expect(markersIn(escaped)).toEqual(markers);
});

test("a reply that quotes a marker is not a message of ours", () => {
  expect(isOwnMessage(`${resultMarker("t1")}\nok`)).toBe(true);
  expect(isOwnMessage(`Instructions\n${openingMarker("c1")}\n`)).toBe(true);
  expect(isOwnMessage(`I saw ${resultMarker("t1")} and ${openingMarker("c1")} above.`)).toBe(false);
});
