---@meta
-- What a protocol can ask of the aircraft's camera and gimbal. This file is a reference for people
-- and editors, and is never run. Angles are in degrees. docs/cameras.md has examples.

---@class CameraDescription
---@field horizontal_fov? number the field of view, if the autopilot knows it
---@field vertical_fov? number
---@field interval number the least seconds that the autopilot allows between two pictures
---@field gimbal boolean
---@field pans boolean whether the gimbal can be given a heading

---@class Aim
---@field pitch number from the horizon; -90 is straight down
---@field heading? number from true north; without it, the camera follows the aircraft's nose

---What a job asks of the camera. Every field is optional.
---@class CameraDemand
---@field pitch? number
---@field heading? number
---@field horizontal_fov? number the least field of view that will do
---@field vertical_fov? number
---@field interval? number seconds between pictures

---Where a picture was taken, and the camera's attitude then.
---@class Shot: Waypoint
---@field index integer counts the pictures since the autopilot booted, from 1
---@field roll number
---@field pitch number
---@field yaw number from true north

camera = {}

---@return CameraDescription? description nil if the aircraft has no camera
function camera.describe() end

---Raises an error that names the cause, unless the camera and the gimbal can do what is asked.
---Nothing moves, so a protocol can call this before it takes off.
---@param demand CameraDemand
function camera.check(demand) end

---Aims the camera, and returns once the gimbal is there. The aircraft is never turned. A camera
---without a gimbal accepts only a pitch of -90. The aim is held until the order ends.
---@param aim Aim
function camera.point(aim) end

---Takes one picture, and reports it to the ground as a shot. It returns once the picture has been
---confirmed, and raises an error if it is not. The vehicle must be within the order's space.
---It waits for a gimbal that is off its aim, and raises an error if the gimbal does not come back.
---@return Shot
function camera.shoot() end
