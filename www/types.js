// The shapes of the API's replies.

/**
 * @typedef {{ latitude: number, longitude: number }} Place
 * @typedef {Place & { height?: number, altitude?: number }} Position
 * @typedef {{ magnitude: string, value: number, unit?: string }} Value
 * @typedef {Value & { time: number }} Reading
 * @typedef {Place & { pointId: number, name: string, height?: number, last?: Reading }} Point
 * @typedef {{ pointId: number, droneId: number, time: number, position: Position }} Result
 * @typedef {Result & Value & { sequence?: number, spread?: number }} Measurement
 * @typedef {{ roll: number, pitch: number, yaw: number }} Aim in degrees
 * @typedef {Result & { imageIndex: number, file?: string, attitude: Aim }} Shot
 * @typedef {Point & { path?: Place[], seconds?: number }} Item a point, or a piece of a path
 * @typedef {{ state: string, droneId?: number, reason?: string }} Progress
 * @typedef {Item & Progress & Partial<Reading>} MissionPoint `time` is when it was done
 */

/**
 * @typedef {object} Motion
 * @property {number} time
 * @property {number} [battery]
 * @property {string} [mode]
 * @property {Position} [position]
 * @property {{ roll?: number, pitch?: number, yaw?: number }} [attitude]
 * @property {{ x?: number, y?: number, z?: number }} [speed]
 * @typedef {Motion & { missionId: number, taskId: number, droneId: number }} Sample
 * @typedef {{ missionId: number, taskId: number, sensorId: number }} SensorStream
 * @typedef {{ pointId?: number, sequence?: number, position?: Position }} Origin
 * @typedef {Origin & { time: number, values: Value[] }} SensorMessage
 * @typedef {SensorStream & SensorMessage} SensorSample
 * @typedef {{ telemetry: Sample[], readings: SensorSample[] }} History
 */

/**
 * @typedef {object} DroneState
 * @property {number} droneId
 * @property {string} [name]
 * @property {boolean} online
 * @property {boolean} [landed]
 * @property {string} [service] set only for the ground's own vehicles
 * @property {string} [hindrance]
 * @property {string} [batteryWarning]
 * @property {boolean} [positionIsStale]
 * @property {string} [teleop] the address for manual control
 * @property {boolean} [scriptsMatch]
 * @property {boolean} [awaitsScripts]
 * @property {boolean} [needsUpgrade]
 * @property {Equipment} [equipment]
 * @property {number} [missionId] the mission that it serves, to which `pointId` and `plan` belong
 * @property {number} [link]
 * @property {Place} [pad]
 * @property {number} [pointId]
 * @property {number} [cruiseHeight] only over terrain
 * @property {number} [sharedHeight] the cruise height, where vehicles share heights
 * @property {boolean} [inSwarm] if so, `plan` lists the points that it has won, unordered
 * @property {number} [givingWayTo]
 * @property {Place[]} [route]
 * @property {number[]} [plan]
 * @typedef {DroneState & Partial<Motion>} Drone
 */

/**
 * @typedef {{ name: string, magnitudes: Omit<Value, "value">[] }} FittedSensor
 * @typedef {{ sensors: FittedSensor[], camera: boolean, gimbal: boolean }} Equipment
 */

/**
 * @typedef {object} FlownScript a policy, or a script that vehicles ran
 * @property {number} time
 * @property {Record<string, string>} [files] the text of each path
 * @property {string} [policy]
 * @property {string} [script]
 * @property {string} [hash]
 * @property {number[]} [droneIds]
 * @property {boolean} [fallback]
 */

/**
 * @typedef {object} Task
 * @property {number} taskId
 * @property {number} missionId
 * @property {{ droneId: number, name?: string } | null} drone
 * @property {({ sensorId: number, name?: string } & Partial<Place>)[]} sensors
 * @property {{ cameraId: number, name?: string, streamUrl?: string }[]} cameras
 */

/**
 * @typedef {object} MissionSummary
 * @property {number} missionId
 * @property {string} [name]
 * @property {string} state
 * @property {boolean} paused
 * @property {string} [policy]
 * @property {boolean} policyFailed
 * @property {number} [every]
 * @property {string} [watch] the magnitude whose field it watches
 * @property {number} requestedAt
 * @property {number | null} measuredAt
 * @property {number | null} finishedAt
 * @property {number} pointCount
 * @property {number} measuredCount
 * @property {number} measurementCount
 * @property {number} shotCount
 * @property {string} [protocol]
 * @property {Record<string, unknown>} [params]
 * @property {{ radius?: number, low?: number, high?: number }} [space]
 * @property {number} [height]
 * @property {number} [heightAboveGround]
 */

/**
 * @typedef {object} MissionDetails
 * @property {MissionPoint[]} points
 * @property {Measurement[]} measurements
 * @property {Shot[]} shots
 * @property {FlownScript[]} scripts
 * @property {FlownScript[]} [vehicleScripts]
 * @property {Task[]} tasks
 * @property {{ time: number, message: string }[]} events
 * @typedef {MissionSummary & MissionDetails} Mission
 */

/**
 * @typedef {Place & { padId: number }} Pad
 * @typedef {object} AreaLabel
 * @property {number} areaId
 * @property {string} name
 * @property {"area" | "fence" | "keep-out"} kind
 * @property {number} [top]
 * @typedef {{ corners: Place[], holes?: Place[][], radius?: undefined }} Polygon
 * @typedef {Place & { radius: number, corners?: undefined }} Circle
 * @typedef {AreaLabel & (Polygon | Circle)} Area
 * @typedef {{ kind: "fence" | "keep-out", asDrawn: boolean } & (Polygon | Circle)} FlownZone
 * @typedef {{ areas: Area[], pads: Pad[], flownZones?: FlownZone[] | null }} Layout
 * @typedef {{ south: number, west: number, north: number, east: number }} Edges
 * @typedef {{ name: string, revision: number, cell: number, lowest: number, highest: number } & Edges} TerrainSummary
 * @typedef {TerrainSummary & { rows: number, columns: number, altitudes: (number | null)[] }} TerrainGrid
 * @typedef {{ flat?: boolean, terrain?: TerrainSummary | null }} Ground absent until the site is read
 * @typedef {Layout & Ground & { elevation: number | null, pointCount: number, sky?: boolean }} Site
 * @typedef {{ url: string, minZoom: number, maxZoom: number, attribution?: string }} Tiles
 */

/**
 * @typedef {object} ImportCounts
 * @property {number} added
 * @property {number} changed
 * @property {Point[]} points
 * @property {{ line?: number, reason: string }[]} skipped
 * @property {string[]} notes
 * @typedef {Layout & ImportCounts} ImportReport
 */

/**
 * @typedef {object} Trial
 * @property {string} policy
 * @property {{ message: string }} [error] replaces the other fields
 * @property {number} makespan
 * @property {number} distance
 * @property {number} battery
 * @property {{ vehicle: number, points: number[] }[]} routes
 */

/**
 * @typedef {{ south: number, west: number, north: number, east: number }} CornerCells
 * @typedef {{ rows: number, columns: number, spacing: number }} GridSize
 * @typedef {CornerCells & GridSize & { values: number[], sds?: number[] }} Grid
 * @typedef {Place & { time: number, value: number, sensorId: number, fixed: boolean }} FieldReading
 */

/**
 * @typedef {object} Field
 * @property {number} time the moment of knowledge; the values are for `ahead` seconds later
 * @property {number} ahead
 * @property {string} magnitude
 * @property {string} unit
 * @property {string[]} magnitudes
 * @property {{ east: number, north: number } | null} motion
 * @property {boolean} stale
 * @property {number | null} newestReading
 * @property {string} model
 * @property {string} [modelError]
 * @property {boolean} [hasFarReadings]
 * @property {{ sensorId: number }[]} [sensorsLeftOut]
 * @property {number} priorSd
 * @property {{ pointId: number, value: number, sd: number }[]} points
 * @property {Grid} grid
 * @property {FieldReading[]} [readings]
 */

/**
 * @typedef {object} Sky
 * @property {number} time
 * @property {string} magnitude
 * @property {string} unit
 * @property {{ pointId: number, value: number }[]} points
 * @property {Grid} grid
 */

/**
 * @typedef {{ ready: boolean, problem?: string } & Record<string, any>} Part
 * @typedef {{ version: string, time: number, clockSpeed: number, parts: Record<string, Part> }} Health
 */

/**
 * @typedef {"anybody" | "viewer" | "operator" | "admin"} Role
 * @typedef {{ role: Role, kind?: string, name?: string, hasAdmin: boolean }} Session
 */

export {};

/** @typedef {{ missionId?: number, stored: number, skippedBytes: number }} MissionImport */
