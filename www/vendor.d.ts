// The libraries that are loaded as plain scripts. Leaflet's and CodeMirror's types say so themselves.
declare const Dygraph: typeof import("dygraphs").default;
