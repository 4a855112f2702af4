---@meta
-- What a vehicle's protocols and sensor drivers can call, for editors.
-- Lengths are metres and times seconds.

---@class Waypoint: Place
---@field height number above the site's datum

---@class Order
---@field route Waypoint[] from here, round the fence and keep-out areas; empty for a wait order
---@field target Waypoint the route's end, over the point or the pad; absent for a wait order
---@field dwell number how long to measure

---@alias Protocol fun(order: Order)

---@class Sensor
---@field magnitude string up to 19 bytes
---@field unit string up to 11 bytes
---@field read fun(): number

---@class VehicleState: Waypoint
---@field speed number metres a second, in three dimensions
---@field battery? number percent; absent when unknown
---@field armed boolean
---@field landed boolean

vehicle = {}

---@return VehicleState
function vehicle.state() end

---@return number seconds from an arbitrary start
function vehicle.time() end

---Along the ground.
---@param place Place
---@return number metres
function vehicle.distance_to(place) end

---@param seconds number from 0 to 3600
function vehicle.sleep(seconds) end

---What the vehicle tells the ground that it is doing. It is WAITING once its protocol has ended.
---@param mode "WAITING"|"ONROUTE"|"MEASURING"|"RETURNING"
function vehicle.set_mode(mode) end

---Runs the driver that `--sensor` names.
---@return Sensor
function vehicle.sensor() end

---The newest line from the `instrument` port, once, if it is under a second old.
---@return string?
function vehicle.instrument_line() end

---@class Measurement
---@field magnitude string
---@field value number before the calibration in the settings
---@field unit string
---@field sample_count? integer of the readings behind it
---@field spread? number their standard deviation

---Once for each measure order, within 3 m of its point; or at any time while driven by hand.
---@param measurement Measurement
function vehicle.report(measurement) end

---@alias ItemKind "takeoff"|"waypoint"|"hover"|"land"

---A takeoff uses only its height, and a land only its place.
---@class Item: Place
---@field kind ItemKind

---Each function returns once the autopilot has accepted, and raises if it will not.
autopilot = {}

---@param mode "AUTO"|"GUIDED"|"BRAKE"|"LAND" the last on the ground, or once traffic is clear
function autopilot.set_mode(mode) end

function autopilot.arm() end

---Up to 64 items: a takeoff, then the order's route, at its heights. It is read back.
---@param items Item[]
function autopilot.upload(items) end

---Makes the first item the current one. An upload keeps the old index, so AUTO needs this first.
function autopilot.rewind() end

---Enters AUTO and, on the ground, takes off.
function autopilot.start_mission() end

---Where heights are shared, in place of a mission: armed, in GUIDED, and once traffic is clear.
function autopilot.take_off() end

---Where vehicles share heights they fly no missions, and are steered round each other.
traffic = {}

---@return boolean
function traffic.is_shared() end

---From now until the protocol ends, once it is in the air: to the order's target, to hover there.
function traffic.steer() end

---Whether it may take off or, at a land order's target, land.
---@return boolean
function traffic.is_clear() end

---A point that a vehicle of a swarm could add to its route, or has in it.
---@class Offer
---@field vehicle_id integer this one's
---@field point_id integer
---@field distance number from where the vehicle is now
---@field busy number how long the rest of its route will take
---@field extra number and what this point adds to that, with its dwell
---@field usable number percent of battery above the reserve, now
---@field spare number and after the whole route and the way home

---For bid.lua, which has none of the globals here. A number of 0 or more, or nil.
---@alias Bid fun(offer: Offer): number?

---@class ManualEvent
---@field kind "joystick"|"key_down"|"key_up"|"connect"|"disconnect"
---@field x number the stick, from -1 to 1, to the right
---@field y number and forward
---@field key? string as the controller names it
---@field name? string the controller's

---@class Motion
---@field forward? number metres a second, the way that it faces
---@field right? number
---@field up? number
---@field turn? number degrees a second, clockwise

---For manual.lua alone. Only `next_event` waits.
manual = {}

---When input expires, every key comes up and the stick is centred.
---@return ManualEvent
function manual.next_event() end

---Until the next call, or until input expires; as much of it as is safe.
---@param motion Motion
function manual.move(motion) end

---Arms, and climbs to 3 m, unless the latest event is over a second old.
function manual.take_off() end

---Descends on the spot, and disarms. A move sideways or up calls it off.
function manual.land() end

---It is switched off when driving ends.
---@param number integer from 0 to 5
---@param is_on boolean
function manual.set_relay(number, is_on) end

---@param number integer the output, from 1
---@param microseconds integer from 800 to 2200
---@param resting? integer the microseconds for when driving ends
function manual.set_servo(number, microseconds, resting) end

---@param message string for whoever is driving
function manual.alert(message) end

simulator = {}

---Of the simulated sky, where the vehicle is now.
---@return number watts a square metre
function simulator.irradiance() end
