// Dragging a box over the map, by mouse or by finger.

/**
 * @param {L.Map} map
 * @param {(bounds: L.LatLngBounds) => void} onDrawn
 * @returns {(isOn: boolean) => void} while the tool is on, a drag draws a box instead of panning
 */
export function addBoxTool(map, onDrawn) {
  const container = map.getContainer();
  const box = L.rectangle(
    [
      [0, 0],
      [0, 0],
    ],
    { className: "area draft", interactive: false },
  );
  /** @type {L.LatLng | undefined} */
  let start;
  let hasDrawn = false;

  container.addEventListener("pointerdown", (event) => {
    const isOnControl = event.target instanceof Element && event.target.closest(".leaflet-control");
    hasDrawn = container.classList.contains("boxing") && !isOnControl;
    if (hasDrawn) {
      start = map.mouseEventToLatLng(event);
      box.setBounds(L.latLngBounds(start, start)).addTo(map);
      container.setPointerCapture(event.pointerId);
    }
  });
  container.addEventListener("pointermove", (event) => {
    if (start) {
      box.setBounds(L.latLngBounds(start, map.mouseEventToLatLng(event)));
    }
  });
  container.addEventListener("lostpointercapture", () => {
    if (start) {
      start = undefined;
      box.remove();
      onDrawn(box.getBounds());
    }
  });
  // Releasing the drag must not count as a click on the point underneath.
  container.addEventListener("click", (event) => hasDrawn && event.stopImmediatePropagation(), {
    capture: true,
  });
  return (isOn) => {
    container.classList.toggle("boxing", isOn);
    map.dragging[isOn ? "disable" : "enable"]();
  };
}
