---@meta
-- What a vehicle's protocols and sensor drivers can call. This file is a reference for people and
-- editors, and is never run. Lengths are in metres, and times are in seconds.

---@class Waypoint: Place
---@field height number above the site's datum

---@class Order
---@field route Waypoint[] from the vehicle, round the fence and keep-out areas; empty if waiting
---@field target Waypoint the end of the route, over the point or the pad; absent if waiting
---@field dwell number how long to measure
---@field protocol string the name of this script
---@field params table<string, any> from the request, with the protocol's defaults filled in
---@field seconds number how long the work should take, after the vehicle has arrived
---@field path? Waypoint[] 2 to 6 places that begin at the target; absent for work at a point
---@field space Space absent unless the order is for work

---Everything within the radius of the target, or of the path, between two heights.
---@class Space
---@field radius number
---@field low number
---@field high number

---@alias Protocol fun(order: Order)

---What a vehicle must carry in order to fly a protocol.
---@class Needs
---@field sensor? boolean
---@field magnitudes? string[]
---@field camera? boolean
---@field gimbal? boolean

---One magnitude of a sensor. A driver gives one such table for each magnitude, and so does
---`vehicle.sensor`.
---@class Sensor
---@field magnitude string the name of the quantity, such as "irradiance"; up to 19 bytes
---@field unit string up to 11 bytes
---@field read fun(): number takes one reading

---Settings from a `[sensor NAME]` section, each as text. A magnitude's also have its `name`.
---@alias Settings table<string, string>

---What a driver's file returns if the driver has settings. `magnitudes` has the settings that begin
---with a magnitude's name and a dot, in the order of the file.
---@alias Driver fun(settings: Settings, magnitudes: Settings[]): Sensor|Sensor[]

---@class VehicleState: Waypoint
---@field speed number metres a second, in three dimensions
---@field height_above_ground? number `height`, less `vehicle.ground_height` of this place
---@field heading number of the nose, in degrees clockwise from true north
---@field battery? number percent; absent when unknown
---@field located boolean false while the latitude and longitude are stale or a guess
---@field armed boolean
---@field landed boolean

vehicle = {}

---The vehicle's present position and state.
---@return VehicleState
function vehicle.state() end

---The height of the ground above the site's datum, by the vehicle's coarse copy of the elevation
---model. It is 0 on a site that has no model.
---@param place Place
---@return number? metres nil where the model has no data
function vehicle.ground_height(place) end

---A clock for timing steps. It is not the date.
---@return number seconds from an arbitrary start
function vehicle.time() end

---The horizontal distance from the vehicle to a place.
---@param place Place
---@return number metres `math.huge` while the vehicle is not located
function vehicle.distance_to(place) end

---Whether the vehicle is still, and within 1.5 m of the place and of its height.
---@param place Waypoint
---@return boolean
function vehicle.is_hovering_at(place) end

---@param seconds number from 0 to 3600
function vehicle.sleep(seconds) end

---Sets the mode that the vehicle reports to the ground. This is not the autopilot's flight mode.
---The mode goes back to WAITING when the protocol ends.
---@param mode "WAITING"|"ONROUTE"|"MEASURING"|"RETURNING"
function vehicle.set_mode(mode) end

---Takes a calibrated reading of every magnitude of every sensor, or only of those that are named.
---The result can go straight to `vehicle.report`. It waits for the instruments, and raises an error
---if one of them fails.
---@param magnitudes? string|string[]
---@return Measurement[] readings each with the stamp of the moment when it was read
function vehicle.read(magnitudes) end

---Lists what the vehicle's sensors measure. The first entry is the main magnitude.
---@return { magnitude: string, unit: string, sensor: string }[]
function vehicle.magnitudes() end

---Gives one magnitude, whose `read` returns a calibrated number.
---@param magnitude? string by default, the main magnitude
---@return Sensor
function vehicle.sensor(magnitude) end

---For drivers: the newest line from the sensor's port. The result is nil if that line has been
---returned before, or is a second old or more.
---@return string?
function vehicle.instrument_line() end

---@class InstrumentLine
---@field text string
---@field age number seconds since it arrived
---@field number integer counts the port's lines

---For drivers: the latest 32 lines from the sensor's port, the newest first.
---@return InstrumentLine[]
function vehicle.instrument_lines() end

---@alias RegisterKind "holding"|"input"

---For drivers: asks an instrument on the sensor's `modbus:` port for registers, and waits for the
---reply. Raises an error if there is no valid reply.
---@param address integer the instrument's, from 1 to 247
---@param kind RegisterKind
---@param first integer counted from 0
---@param count integer from 1 to 125
---@return integer[] words each from 0 to 65535
function vehicle.instrument_registers(address, kind, first, count) end

---@class Measurement
---@field magnitude string
---@field value number
---@field unit string
---@field sample_count? integer the number of readings that the value was made from
---@field spread? number the standard deviation of those readings
---@field stamp? Stamp when and where the value was read

---The time, place and tilt of one moment. A script can pass it on, but cannot look inside.
---@class Stamp

---Notes the present moment, for a reading that is reported later. The vehicle must be within 3 m of
---the order's space.
---@return Stamp
function vehicle.stamp() end

---Sends one reading, or a list of up to 64, to the ground. It returns at once, and may be called
---any number of times. A reading without a stamp gets the present time and place, which must be
---within 3 m of the order's space. Under manual control, a script may report from anywhere.
---@param readings Measurement|Measurement[]
function vehicle.report(readings) end

---Lets the rest of this order stamp and report readings on the way to its space too. Such a reading
---keeps its own place, and does not become the value of the order's point. From then on, a reading
---that is taken while the position is out of date is dropped, and is not an error.
function vehicle.allow_reports_en_route() end

---@alias ItemKind "takeoff"|"waypoint"|"hover"|"land"

---One item of an autopilot mission. A takeoff item uses only its height. A land item uses only its
---latitude and longitude.
---@class Item: Place
---@field kind ItemKind

---Commands for the autopilot. Each function returns once the autopilot has accepted the command,
---and raises an error if the autopilot keeps refusing.
autopilot = {}

---Sets the flight mode. AUTO needs an upload and a rewind first. LAND is allowed only on the
---ground or, with shared heights, once `traffic.is_clear` returns true.
---@param mode "AUTO"|"GUIDED"|"BRAKE"|"LAND"
function autopilot.set_mode(mode) end

function autopilot.arm() end

---Uploads an autopilot mission of up to 64 items, and reads it back to verify it. The first item
---must be a takeoff. The other items must follow the order's route, at the route's heights.
---@param items Item[]
function autopilot.upload(items) end

---Makes the first item the current item. An upload keeps the previous mission's index, so call this
---before entering AUTO.
function autopilot.rewind() end

---Enters AUTO. If the vehicle is on the ground, it takes off.
function autopilot.start_mission() end

---Takes off without an autopilot mission, for shared heights. The vehicle must be armed and in
---GUIDED, and `traffic.is_clear` must return true.
function autopilot.take_off() end

---Moving inside the order's space. `flight.fly_along` and `flight.fly_to` are built on these.
space = {}

---Starts flying through the places, and returns at once. It raises an error if a leg would leave
---the space. A place with no height keeps the height of the place before it.
---@param places Place[] up to 200
---@param speed? number metres a second, from 0.2 to 10; 10 by default
---@return boolean started false unless the vehicle is at rest inside its space
function space.follow(places, speed) end

---@class Progress
---@field moving boolean false once the vehicle is at rest at the end
---@field on_line boolean false while it is away from the line, as when it makes way for another
---@field flown number along the line, including climbs and descents
---@field length number of the whole line
---@field towards integer the index of the place that it is flying to

---How far the vehicle has got since the latest `space.follow`.
---@return Progress? progress nil if the protocol has not moved in its space
function space.progress() end

---Ends the line early, as soon as the vehicle can stop on it. This returns at once.
function space.stop() end

---Holds the nose on a heading from the next `space.follow` until the order ends. This returns at
---once; `flight.turn_at` also waits for the turn.
---@param heading? number degrees from true north; without it, the autopilot chooses again
function space.face(heading) end

---Whether a place is in the order's space. A place with no height is judged as seen from above.
---@param place Place
---@return boolean
function space.contains(place) end

---With shared heights, vehicles fly no autopilot missions. The C code steers them round each other.
traffic = {}

---Whether this fleet shares heights.
---@return boolean
function traffic.is_shared() end

---Has the C code fly the vehicle to the order's target, and hover there. This returns at once.
---Steering starts when the vehicle is in the air, and lasts until the protocol ends.
function traffic.steer() end

---Whether the airspace is clear for the vehicle to take off. At the target of a land order,
---whether it is clear for the vehicle to land.
---@return boolean
function traffic.is_clear() end

---A point for bid.lua to price. The vehicle could add the point to its route, or has it already.
---@class Offer
---@field vehicle_id integer the vehicle that is bidding
---@field point_id integer
---@field distance number from the vehicle's present position to the point
---@field busy number seconds for the rest of the vehicle's route, without this point
---@field extra number seconds that this point adds to the route, including its dwell
---@field usable number percent of battery above the reserve, now
---@field spare number percent above the reserve after the whole route and the flight home

---The function that bid.lua returns. Its result is a bid of 0 or more, of which the lowest wins, or
---nil to make no bid. bid.lua cannot use any of the globals in this file.
---@alias Bid fun(offer: Offer): number?

---@class ManualEvent
---@field kind "joystick"|"key_down"|"key_up"|"connect"|"disconnect"
---@field x number the stick's position to the right, from -1 to 1
---@field y number the stick's position forward, from -1 to 1
---@field key? string in a key event, the key's name as the controller sends it
---@field name? string in a connect or disconnect event, the controller's name

---@class Motion
---@field forward? number metres a second, in the direction that the vehicle faces
---@field right? number metres a second
---@field up? number metres a second
---@field turn? number degrees a second, clockwise

---Manual control. Only manual.lua may call these functions. All but `next_event` return at once.
manual = {}

---Waits for the next event. If the controller sends nothing for 500 ms, its input expires: the
---script then gets events that release every key and centre the stick.
---@return ManualEvent
function manual.next_event() end

---Flies at this velocity until the next call, or until the controller's input expires. The vehicle
---slows or stops where the motion would not be safe.
---@param motion Motion
function manual.move(motion) end

---Arms, and climbs to 3 m. It refuses if the latest event is over a second old, so that the motors
---never start long after the key was pressed.
function manual.take_off() end

---Descends straight down, and disarms. A move sideways or up cancels the landing.
function manual.land() end

---Switches one of the autopilot's relays. The relay is switched off when manual control ends.
---@param number integer from 0 to 5
---@param is_on boolean
function manual.set_relay(number, is_on) end

---Sets the pulse width of one of the autopilot's servo outputs.
---@param number integer the output, from 1
---@param microseconds integer from 800 to 2200
---@param resting? integer the pulse width to set when manual control ends
function manual.set_servo(number, microseconds, resting) end

---Shows a message to the person who has control.
---@param message string
function manual.alert(message) end

simulator = {}

---The irradiance of the simulated sky, at the vehicle's present position.
---@return number watts a square metre
function simulator.irradiance() end

---What `simulator.irradiance` gives: irradiance in W/m2, unless a recorded sky says otherwise.
---@return string magnitude
---@return string unit
function simulator.sky_magnitude() end

---The air's temperature under the simulated sky, where the vehicle is.
---@return number degrees Celsius
function simulator.temperature() end
