std = "lua54"
max_line_length = 100
-- Annotated stubs have parameters and no bodies.
files["lua/api"] = { unused_args = false, ignore = { "241/world", "241/search" }, globals = { "vehicle", "autopilot", "traffic", "space", "manual", "camera", "simulator" } }
files["lua/api/models.lua"] = { globals = { "matrix" } }
files["lua/models"] = { read_globals = { "matrix" } }
files["lua/lib/field_*.lua"] = { read_globals = { "matrix" } }
for _, folder in ipairs({ "lib", "protocols", "sensors" }) do
  files["lua/" .. folder] = { read_globals = { "vehicle", "autopilot", "traffic", "space", "manual", "camera", "simulator" } }
end
