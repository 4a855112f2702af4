---@meta
-- What an assignment policy is given, for editors. Lengths are metres and times seconds.

---@class Place
---@field latitude number degrees
---@field longitude number degrees
---@field height? number above the site's datum

---@class FleetVehicle: Place
---@field id integer
---@field height number above the site's datum, now
---@field cruise_height number the height at which it flies and measures
---@field battery number percent
---@field speed number in level flight, metres a second
---@field free boolean true unless it is flying to a point or measuring one
---@field point? Point the one it is flying to

---@class Point: Place
---@field id integer
---@field name string
---@field dwell number how long a measurement takes
---@field priority integer 0, as all requests are equal
---@field height? number absent: each vehicle measures at its cruise height
---@field deadline? number absent: requests have none
---@field value? number its last measurement, in any mission
---@field age? number of that measurement

---@class World
---@field time number UNIX seconds
local world = {}

---Along the ground.
---@param a Place
---@param b Place
---@return number metres
function world.distance(a, b) end

---From rest at `a` to rest over `b`, by way of the vehicle's cruise height.
---@param vehicle FleetVehicle
---@param a Place
---@param b Place
---@return number seconds
function world.flight_time(vehicle, a, b) end

---For each vehicle id, the ids of its points in the order to fly them.
---@alias Routes table<integer, integer[]>

---@alias Policy fun(vehicles: FleetVehicle[], points: Point[], world: World): Routes
