/**
 * Map layers that follow a changing list, one for each id.
 * @template Item
 * @template {L.Layer} Layer
 */
export class LayerSet {
  /** @type {Map<number, Layer>} */
  #layers = new Map();

  /**
   * @param {L.Map} map
   * @param {(item: Item) => number} idOf
   * @param {(item: Item) => Layer} create
   * @param {(layer: Layer, item: Item) => void} update
   */
  constructor(map, idOf, create, update) {
    this.map = map;
    this.idOf = idOf;
    this.create = create;
    this.update = update;
  }

  /** @param {Item[]} items */
  show(items) {
    const gone = new Map(this.#layers);
    for (const item of items) {
      const id = this.idOf(item);
      const layer = this.#layers.get(id) ?? this.create(item).addTo(this.map);
      this.#layers.set(id, layer);
      gone.delete(id);
      this.update(layer, item);
    }
    for (const [id, layer] of gone) {
      layer.remove();
      this.#layers.delete(id);
    }
  }
}

/**
 * @param {import("./api.js").Place} place
 * @returns {L.LatLngTuple}
 */
export function toLatLng(place) {
  return [place.latitude, place.longitude];
}
