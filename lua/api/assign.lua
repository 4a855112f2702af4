---@meta
-- The arguments and the result of an assignment policy. This file is a reference for people and
-- editors, and is never run. Lengths are in metres, and times are in seconds.

---@class Place
---@field latitude number degrees
---@field longitude number degrees
---@field height? number above the site's datum

---@class FleetVehicle: Place
---@field id integer
---@field height number its present height above the site's datum
---@field cruise_height number the height at which it flies, and measures points with no height
---@field stays_low boolean true if it may not climb above `cruise_height`: a higher vehicle can
---@field speed number its speed in level flight, in metres a second
---@field battery number its battery level, in percent
---@field drain number percent of battery used each second; 0 in a trial without batteries
---@field pad Place where it takes off and lands
---@field landed boolean true while it stands on the ground
---@field may_change_pack boolean whether "fresh_pack" in its route would send it home now
---@field free boolean true unless it is flying to a point or measuring there
---@field point? Point the point that it is flying to or measuring
---@field free_in number seconds until it has measured `point`; 0 if it is free
---@field route integer[] the point ids that are left of its route in the policy's previous answer

---@class Point: Place
---@field id integer
---@field name string
---@field height? number the height at which to measure
---@field height_above_ground? number what `height` was worked out from, if it was asked for so
---@field out_of_reach? table<integer, true> the ids of the vehicles that the terrain keeps from it
---@field dwell number how long the work takes after arriving, with the flight along `path`
---@field path? Place[] for a piece of a path or an area, 2 to 6 places that begin at the point
---@field finish? Place the end of `path`, where `flight_time`, `energy` and `reserve` leave from
---@field priority integer the priority of the request that the point belongs to
---@field deadline? number the request's deadline, on the same clock as `world.time`
---@field every? number in a standing request, the `age` at which the point is due again
---@field value? number the point's last measurement, from any mission
---@field age? number seconds since that measurement

---@class World
---@field time number UNIX seconds; in a trial, seconds from its start
---@field counts_return boolean true in a trial that counts the flight back to the pads
---@field mission integer the id of the mission that is being planned; 0 in a trial
---@field watch? string the magnitude, if the mission is a watch
---@field params table<string, any> the request's `params`; empty if it has none
---@field memory table kept from one call to the next, for as long as the mission lasts
local world = {}

---@class PastReading: Place
---@field magnitude string
---@field value number
---@field unit string empty in a trial
---@field time number on the same clock as `world.time`
---@field age number seconds since it was taken
---@field point integer the id of the point at which it was taken, in its own mission
---@field mission integer the id of that mission; 0 in a trial
---@field vehicle integer the id of the vehicle that took it; 0 if a trial's scenario gives it

---The readings that the fleet has taken in any mission, oldest first. They come from the latest
---10,000 readings of the last hour.
---@param magnitude? string every magnitude by default
---@param seconds? number how far to look back; an hour by default, and at most
---@return PastReading[]
function world.readings(magnitude, seconds) end

---@class FieldPoint: Place
---@field id integer
---@field pointId integer the same as `id`, under the name that `GET /field` uses
---@field value number
---@field sd number the standard deviation of `value`

---@class Field
---@field time number when it was made, on the clock of `world.time`; up to 10 s ago
---@field ahead number the values are for this many seconds after `time`
---@field magnitude string
---@field unit? string
---@field motion? { east: number, north: number } of the clouds, in metres a second, once known
---@field stale boolean true if there is no fresh reading
---@field points FieldPoint[] the mission's open points, with those that vehicles are flying to
---@field by_id table<integer, FieldPoint> the same points
---@field error? string why the estimator gave no answer

---The estimate of a magnitude at the mission's points. `points` is empty while there is no reading,
---if the estimator is down, and in a trial without a sky. A call counts as 5 million instructions.
---@param magnitude? string by default, the magnitude of the watch
---@param ahead? number seconds from 0 to 300; 0 by default
---@return Field
function world.field(magnitude, ahead) end

---Whether the ground would now clear the vehicle to fly straight to the point, from where it is.
---The legs in your own answer are not allowed for. It is always true in a trial without a sky.
---@param vehicle FleetVehicle
---@param point Point
---@return boolean
function world.is_clear(vehicle, point) end

---The horizontal distance between two places, in a straight line.
---@param a Place
---@param b Place
---@return number metres
function world.distance(a, b) end

---The time to fly from rest at `a` to rest at `b`. The flight climbs to the vehicle's cruise
---height, and goes round the fence and the keep-out areas. The result is `math.huge` if this
---vehicle may not go to `b`.
---@param vehicle FleetVehicle
---@param a Place
---@param b Place
---@return number seconds
function world.flight_time(vehicle, a, b) end

---The battery that the flight from `a` to `b` uses. If `b` is a point, its dwell is included.
---@param vehicle FleetVehicle
---@param a Place
---@param b Place
---@return number percent
function world.energy(vehicle, a, b) end

---The battery that the vehicle must still have when it has finished at `place`: enough to fly home
---and land with its reserve. The ground does not send a vehicle that would be left with less.
---@param vehicle FleetVehicle
---@param place Place
---@return number percent
function world.reserve(vehicle, place) end

---How a vehicle's battery limits its route in a search.
---@class Battery
---@field range number seconds of work left in the present pack, counted from when it is free
---@field pack number seconds of work that each fresh pack gives
---@field swap number seconds lost for each change of pack

---Starts a search for the routes that finish soonest. The search begins from each vehicle's
---`route`, and inserts each other point where it adds least. Call `anneal` to improve the routes.
---@param vehicles FleetVehicle[]
---@param points Point[]
---@param batteries? table<integer, Battery> indexed like `vehicles`; no entry means no limit
---@return Search
function world.search(vehicles, points, batteries) end

---@class Search
local search = {}

---Improves the routes by simulated annealing. Each step moves a few neighbouring points, and counts
---as 400 instructions towards the policy's limit.
---@param steps number
---@param tolerance number a step that costs this many seconds is kept about one time in three
---@param sharpness number from 1 (minimise the routes' total time) to 256 (only the longest route)
function search:anneal(steps, tolerance, sharpness) end

---Improves the best routes for deadlines and changes of pack, by following each route as the ground
---would fly it. It first misses as few deadlines as it can. It does nothing if the routes miss no
---deadline and need no fresh pack. Call it last, because `anneal` ignores deadlines. Each step
---counts as 40 instructions, plus one for each point and vehicle.
---@param steps number
---@param tolerance number as for `anneal`, at the first step; it falls to a hundredth
---@param swap number seconds on the pad for a change of pack
function search:refine(steps, tolerance, swap) end

---How long the best routes found so far take, until the last vehicle has finished.
---@return number seconds
function search:seconds() end

---The best routes found so far, which a policy can return as its answer.
---@return Routes
function search:routes() end

---For each vehicle id, the ids of its points in the order to fly them. A route may end with
---"fresh_pack", which then sends the vehicle home to have its pack changed.
---@alias Routes table<integer, (integer|"fresh_pack")[]>

---@alias Policy fun(vehicles: FleetVehicle[], points: Point[], world: World): Routes
