---@meta
-- What an assignment policy is given, for editors. Lengths are metres and times seconds.

---@class Place
---@field latitude number degrees
---@field longitude number degrees
---@field height? number above the site's datum

---@class FleetVehicle: Place
---@field id integer
---@field height number above the site's datum, now
---@field cruise_height number the height at which it flies, and measures unless the point has one
---@field stays_low boolean it may not climb above that, since a higher vehicle can
---@field speed number in level flight, metres a second
---@field battery number percent
---@field drain number percent a second; 0 in a trial without batteries
---@field pad Place
---@field free boolean true unless it is flying to a point or measuring one
---@field point? Point the one it is flying to
---@field free_in number until it has measured that; 0 if it is free
---@field route integer[] what is left of its route in the latest answer

---@class Point: Place
---@field id integer
---@field name string
---@field height? number at which to measure
---@field dwell number how long a measurement takes
---@field priority integer of its request
---@field deadline? number on the clock of `world.time`
---@field every? number in a standing request, the age at which it is offered again
---@field value? number its last measurement, in any mission
---@field age? number of that measurement

---@class World
---@field time number UNIX seconds; in a trial, seconds from its start
---@field counts_return boolean whether a trial counts the way back to the pads
local world = {}

---In a straight line along the ground.
---@param a Place
---@param b Place
---@return number metres
function world.distance(a, b) end

---From rest at `a` to rest at `b`, by way of the vehicle's cruise height and round the fence and
---keep-out areas. It is `math.huge` if this vehicle may not go there.
---@param vehicle FleetVehicle
---@param a Place
---@param b Place
---@return number seconds
function world.flight_time(vehicle, a, b) end

---What that flight takes from the battery, with the dwell if `b` is a point.
---@param vehicle FleetVehicle
---@param a Place
---@param b Place
---@return number percent
function world.energy(vehicle, a, b) end

---What the battery must still hold when it has finished at a place, or the ground will not send it.
---@param vehicle FleetVehicle
---@param place Place
---@return number percent
function world.reserve(vehicle, place) end

---@class Battery
---@field range number seconds of work, once it is free, before it needs a fresh pack
---@field pack number seconds of work that each fresh pack gives
---@field swap number seconds that each costs

---A search for the routes that finish soonest. It begins from each vehicle's `route`, and puts the
---other points where they cost least.
---@param vehicles FleetVehicle[]
---@param points Point[]
---@param batteries? table<integer, Battery> by position in `vehicles`; unlimited where absent
---@return Search
function world.search(vehicles, points, batteries) end

---@class Search
local search = {}

---Each step moves a few neighbouring points, and counts as 400 instructions.
---@param steps number
---@param tolerance number a step that loses this many seconds is kept one time in three
---@param sharpness number from 1 (the total time counts) to 256 (only the longest route does)
function search:anneal(steps, tolerance, sharpness) end

---@return number seconds until the best routes so far are finished
function search:seconds() end

---@return Routes
function search:routes() end

---For each vehicle id, the ids of its points in the order to fly them.
---@alias Routes table<integer, integer[]>

---@alias Policy fun(vehicles: FleetVehicle[], points: Point[], world: World): Routes
